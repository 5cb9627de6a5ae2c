metrics:
  - name: DTLB_MPKI
    expr: 1000 * (DTLB_LOAD_MISSES.WALK_COMPLETED + DTLB_STORE_MISSES.WALK_COMPLETED) /
      INST_RETIRED.ANY
    unit: MPKI
    description: Page walks for data per 1,000 instructions
    groups: [tlb, mpki]
    sample: [DTLB_LOAD_MISSES.WALK_COMPLETED]
  - name: ITLB_MPKI
    expr: 1000 * ITLB_MISSES.WALK_COMPLETED / INST_RETIRED.ANY
    unit: MPKI
    description: Page walks for code per 1,000 instructions
    groups: [tlb, frontend, mpki]
    sample: [ITLB_MISSES.WALK_COMPLETED]
