metrics:
  - name: IFetchLine
    expr: min(1, icache_miss_cycles / CPU_CLK_UNHALTED.THREAD)
    description: The share of cycles in which fetch stalls on an instruction cache miss, from 0 to 1
    groups: [frontend]
    range: [0, 1]
    sample: [FRONTEND_RETIRED.L1I_MISS]
  - name: L1I_Cache_MPKI
    expr: 1000 * L2_RQSTS.ALL_CODE_RD / INST_RETIRED.ANY
    unit: MPKI
    description: Instruction cache misses per 1,000 instructions
    groups: [cache, frontend, mpki]
    sample: [FRONTEND_RETIRED.L1I_MISS]
  - name: L1D_Cache_MPKI
    expr: 1000 * MEM_LOAD_RETIRED.L1_MISS / INST_RETIRED.ANY
    unit: MPKI
    description: Loads that missed level 1 per 1,000 instructions
    groups: [cache, mpki]
    sample: [MEM_LOAD_RETIRED.L1_MISS]
  - name: L1D_Cache_Miss_Ratio
    expr: MEM_LOAD_RETIRED.L1_MISS / MEM_INST_RETIRED.ALL_LOADS
    description: Level 1 misses per load
    groups: [cache, miss_ratio]
    range: [0, 1]
    sample: [MEM_LOAD_RETIRED.L1_MISS]
  - name: L2_Cache_MPKI
    expr: 1000 * MEM_LOAD_RETIRED.L2_MISS / INST_RETIRED.ANY
    unit: MPKI
    description: Loads that missed level 2 per 1,000 instructions
    groups: [cache, mpki]
    sample: [MEM_LOAD_RETIRED.L2_MISS]
  - name: L3_Cache_MPKI
    expr: 1000 * MEM_LOAD_RETIRED.L3_MISS / INST_RETIRED.ANY
    unit: MPKI
    description: Loads that missed level 3 per 1,000 instructions
    groups: [cache, mpki]
    sample: [MEM_LOAD_RETIRED.L3_MISS]
