trees:
  - {name: topdown, title: Top-down (share of issue slots), partition: true}
metrics:
  - name: Frontend_Bound
    aliases: [tma_frontend_bound]
    expr: 100 * TOPDOWN_FE_BOUND.ALL_P / issue_slots
    unit: '%'
    description: Slots left empty because no instruction had been fetched and decoded
    tree: topdown
    threshold: 20
    range: [0, 100]
    sample: [TOPDOWN_FE_BOUND.ALL_P]
    advice: Shrink and regroup the hot code; -m frontend tells cache misses from TLB misses.
  - name: Bad_Speculation
    aliases: [tma_bad_speculation]
    expr: 100 * wasted_slots / issue_slots
    unit: '%'
    description: Slots spent on a wrong path, or on recovering from one
    tree: topdown
    threshold: 15
    range: [0, 100]
    sample: [BR_MISP_RETIRED.ALL_BRANCHES]
    advice: Find the mispredicted branches with --by function, and make them predictable or remove
      them.
  - name: Backend_Bound
    aliases: [tma_backend_bound]
    expr: 100 * TOPDOWN_BE_BOUND.ALL_P / issue_slots
    unit: '%'
    description: Slots left empty while waiting for data or for an execution unit
    tree: topdown
    threshold: 10
    range: [0, 100]
    sample: [TOPDOWN_BE_BOUND.ALL_P]
    advice: Check the data with -m cache,tlb. If it seldom misses, shorten chains of dependent
      operations.
  - name: Retiring
    aliases: [tma_retiring]
    expr: 100 * TOPDOWN_RETIRING.ALL_P / issue_slots
    unit: '%'
    description: Slots that did useful work
    tree: topdown
    threshold: 75
    range: [0, 100]
    sample: [INST_RETIRED.ANY]
    advice: This core is at its limit. Execute fewer instructions.
