metrics:
  - name: L1I_Cache_MPKI
    expr: 1000 * ICACHE.MISSES / INST_RETIRED.ANY
    unit: MPKI
    description: Instruction cache misses per 1,000 instructions
    groups: [cache, frontend, mpki]
    sample: [ICACHE.MISSES]
  - name: L1D_Cache_MPKI
    expr: 1000 * MEM_LOAD_UOPS_RETIRED.L1_MISS / INST_RETIRED.ANY
    unit: MPKI
    description: Loads that missed level 1 per 1,000 instructions
    groups: [cache, mpki]
    sample: [MEM_LOAD_UOPS_RETIRED.L1_MISS]
  - name: L1D_Cache_Miss_Ratio
    expr: MEM_LOAD_UOPS_RETIRED.L1_MISS / MEM_UOPS_RETIRED.ALL_LOADS
    description: Level 1 misses per load
    groups: [cache, miss_ratio]
    range: [0, 1]
    sample: [MEM_LOAD_UOPS_RETIRED.L1_MISS]
  - name: L2_Cache_MPKI
    expr: 1000 * MEM_LOAD_UOPS_RETIRED.L2_MISS / INST_RETIRED.ANY
    unit: MPKI
    description: Loads that missed level 2 per 1,000 instructions
    groups: [cache, mpki]
    sample: [MEM_LOAD_UOPS_RETIRED.L2_MISS]
