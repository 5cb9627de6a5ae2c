constants:
  floating_point_operations: fp_ret_sse_avx_ops.all
metrics:
  - name: L1I_Cache_MPKI
    expr: 1000 * (ic_cache_fill_l2 + ic_cache_fill_sys) / ex_ret_instr
    unit: MPKI
    description: Instruction cache fills per 1,000 instructions
    groups: [cache, frontend, mpki]
    sample: [ic_cache_fill_l2]
  - name: L1D_Cache_MPKI
    expr: 1000 * ls_dmnd_fills_from_sys.all / ex_ret_instr
    unit: MPKI
    description: Lines fetched on demand into level 1 per 1,000 instructions
    groups: [cache, mpki]
    sample: [ls_dmnd_fills_from_sys.all]
  - name: L1D_Cache_Miss_Ratio
    expr: ls_dmnd_fills_from_sys.all / ls_dispatch.all
    description: Level 1 misses per load or store
    groups: [cache, miss_ratio]
    range: [0, 1]
    sample: [ls_dmnd_fills_from_sys.all]
  - name: L2_Cache_MPKI
    expr: 1000 * l2_cache_req_stat.ic_dc_miss_in_l2 / ex_ret_instr
    unit: MPKI
    description: Level 2 misses per 1,000 instructions
    groups: [cache, mpki]
    sample: [l2_cache_req_stat.ic_dc_miss_in_l2]
  - name: L3_Cache_MPKI
    expr: 1000 * ls_dmnd_fills_from_sys.dram_io_all / ex_ret_instr
    unit: MPKI
    description: Lines fetched on demand from DRAM per 1,000 instructions
    groups: [cache, mpki]
    sample: [ls_dmnd_fills_from_sys.dram_io_all]
  - name: DTLB_MPKI
    expr: 1000 * ls_l1_d_tlb_miss.all_l2_miss / ex_ret_instr
    unit: MPKI
    description: Page walks for data per 1,000 instructions
    groups: [tlb, mpki]
    sample: [ls_l1_d_tlb_miss.all_l2_miss]
  - name: ITLB_MPKI
    expr: 1000 * bp_l1_tlb_miss_l2_tlb_miss.all / ex_ret_instr
    unit: MPKI
    description: Page walks for code per 1,000 instructions
    groups: [tlb, frontend, mpki]
    sample: [bp_l1_tlb_miss_l2_tlb_miss.all]
