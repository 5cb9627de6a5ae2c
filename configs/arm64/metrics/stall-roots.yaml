# Level 1 of the cores that count no slots, but have causes to put below their stall cycles.
trees:
  - {name: topdown, title: "Stall cycles (share of cycles, not of slots)"}
metrics:
  - name: Frontend_Bound
    expr: 100 * STALL_FRONTEND / CPU_CYCLES
    unit: '%'
    description: Cycles that issued nothing because no instruction was ready
    tree: topdown
    groups: [topdown_l1]
    threshold: 10
    range: [0, 100]
    sample: [STALL_FRONTEND]
    advice: Shrink and regroup the hot code (profile-guided layout, less inlining) and put it on
      huge pages. -m itlb_effectiveness,l1i_cache_effectiveness tells which.
  - name: Backend_Bound
    expr: 100 * STALL_BACKEND / CPU_CYCLES
    unit: '%'
    description: Cycles that issued nothing while waiting for data or for an execution unit
    tree: topdown
    groups: [topdown_l1]
    threshold: 20
    range: [0, 100]
    sample: [STALL_BACKEND]
    advice: Look at the data first, with -m
      l1d_cache_effectiveness,l2_cache_effectiveness,dtlb_effectiveness. If it seldom misses,
      shorten chains of dependent operations.
