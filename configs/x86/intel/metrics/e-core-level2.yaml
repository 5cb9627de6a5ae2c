# Level 2 from Gracemont on.
metrics:
  - name: IFetch_Latency
    aliases: [Fetch_Latency, tma_ifetch_latency, tma_fetch_latency]
    expr: 100 * TOPDOWN_FE_BOUND.FRONTEND_LATENCY / issue_slots
    unit: '%'
    description: Slots in which fetch waited on a miss or a redirect
    parent: Frontend_Bound
    threshold: 15
    range: [0, 100]
    sample: [TOPDOWN_FE_BOUND.FRONTEND_LATENCY]
    advice: -m frontend,branch tells cache and TLB misses from redirects.
  - name: IFetch_Bandwidth
    aliases: [Fetch_Bandwidth, tma_ifetch_bandwidth, tma_fetch_bandwidth]
    expr: 100 * TOPDOWN_FE_BOUND.FRONTEND_BANDWIDTH / issue_slots
    unit: '%'
    description: Slots in which the decoders delivered too little
    parent: Frontend_Bound
    threshold: 10
    range: [0, 100]
    sample: [TOPDOWN_FE_BOUND.FRONTEND_BANDWIDTH]
    advice: Look for microcoded and very long instructions in hot loops.
  - name: Branch_Mispredicts
    aliases: [tma_branch_mispredicts]
    expr: 100 * TOPDOWN_BAD_SPECULATION.MISPREDICT / issue_slots
    unit: '%'
    description: Slots lost to mispredicted branches
    parent: Bad_Speculation
    threshold: 5
    range: [0, 100]
    sample: [BR_MISP_RETIRED.ALL_BRANCHES]
    advice: Find the branches with --by function, then sort their data or replace them with
      conditional moves or a table.
  - name: Machine_Clears
    aliases: [tma_machine_clears]
    expr: 100 * TOPDOWN_BAD_SPECULATION.MACHINE_CLEARS / issue_slots
    unit: '%'
    description: Slots lost to flushes that no branch caused
    parent: Bad_Speculation
    threshold: 5
    range: [0, 100]
    sample: [TOPDOWN_BAD_SPECULATION.MACHINE_CLEARS]
    advice: Look for cache lines that threads share, and for writes next to running code.
  - name: Core_Bound
    aliases: [tma_core_bound]
    expr: 100 * TOPDOWN_BE_BOUND.ALLOC_RESTRICTIONS / issue_slots
    unit: '%'
    description: Slots lost to rules on which operations can issue together
    parent: Backend_Bound
    threshold: 10
    range: [0, 100]
    sample: [TOPDOWN_BE_BOUND.ALLOC_RESTRICTIONS]
    advice: Mix the kinds of operations in hot loops more evenly.
  - name: Resource_Bound
    aliases: [tma_resource_bound]
    expr: 100 * max(0, TOPDOWN_BE_BOUND.ALL_P - TOPDOWN_BE_BOUND.ALLOC_RESTRICTIONS) / issue_slots
    unit: '%'
    description: Slots lost to full queues, behind slow loads or dependent operations
    parent: Backend_Bound
    threshold: 20
    range: [0, 100]
    sample: [TOPDOWN_BE_BOUND.ALL_P]
    advice: Check the data with -m cache,tlb. If it seldom misses, shorten chains of dependent
      operations.
include:
  - {file: ../events/e-core-level2.yaml, lazy: true}
