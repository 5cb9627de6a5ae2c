# The Radeon GPUs. ROCm gives them no counters of ALU time, so each instruction is taken for one
# cycle. That is too little for 64-lane waves, doubles, transcendentals and matrix instructions.
constants:
  num_xcc: 1
  simd_per_cu: 2
  max_waves_per_simd: 16
  cycles_per_wave_tick: 1
  counts_l2_load: false
  memory_bw:
    description: Peak memory bandwidth in GB/s
    value: mem_width / 8 * 16 * mem_clk_max / 1000
      if has(mem_width) and has(mem_clk_max) and has_gddr6 else estimate(usual_memory_bw)
metrics:
  - name: VALU_Utilization
    guid: 3b1ec315-8210-8ef1-38c6-1740952f8364
    expr: estimate(100 * SQ_INSTS_VALU / (simd_count * Kernel_Cycles))
    unit: '%'
    description: Vector instructions as a share of one in each cycle of each SIMD
    parent: Compute_Bound
    groups: [valu]
    threshold: 40
    usage: percentage
    advice: Use fused multiply-add, packed or narrower types and fast math, and keep the lanes of a
      wave on one path.
  - name: SALU_Utilization
    guid: 00b5668c-47e9-0d72-1c26-8265c1ee091a
    expr: estimate(100 * SQ_INSTS_SALU / (simd_count * Kernel_Cycles))
    unit: '%'
    description: Scalar instructions as a share of one in each cycle of each SIMD
    parent: Compute_Bound
    groups: [salu]
    threshold: 40
    usage: percentage
    advice: Unroll loops, and move address and index arithmetic out of them.
  # An address unit is also busy while it waits, so its instructions are counted instead.
  - name: L1_Utilization
    guid: eff95e47-ece7-1303-a58d-96b94f48a2cb
    expr: estimate(100 * (SQ_INSTS_TEX_LOAD + SQ_INSTS_TEX_STORE) / (cu_per_gpu * Kernel_Cycles))
    unit: '%'
    description: Vector memory instructions as a share of one in each cycle of each compute unit
    parent: Memory_Bound
    groups: [cache]
    threshold: 40
    usage: percentage
    advice: Let the lanes of a wave share cache lines, and load wider vectors.
  - name: LDS_Utilization
    guid: b807fd4d-b0f0-6c2b-afdc-b6b548ff5d1a
    expr: 100 * SQC_LDS_IDX_ACTIVE / (cu_per_gpu * Kernel_Cycles)
    unit: '%'
    description: Share of the time in which the LDS worked, conflicts included
    parent: Memory_Bound
    groups: [lds]
    threshold: 40
    usage: percentage
    advice: Pad or swizzle LDS arrays if LDS_Bank_Conflicts is high, and else use wider accesses.
  - name: LDS_Bank_Conflicts
    guid: 021e823a-037c-9d4f-9b30-ae5a4dcf3bae
    expr: 100 * SQC_LDS_BANK_CONFLICT / SQC_LDS_IDX_ACTIVE
    unit: '%'
    description: Share of the LDS's working time lost to bank conflicts
    groups: [lds]
    range: [0, 100]
    usage: percentage
  - name: VMEM_Instructions_Per_Wave
    guid: ad431a02-d38c-d9a7-52b4-689914dad338
    expr: (SQ_INSTS_TEX_LOAD + SQ_INSTS_TEX_STORE) / SQ_WAVES
    description: Vector memory instructions that a wave ran
    groups: [instruction_mix]
    usage: items
  - name: L2_Hit_Rate
    guid: 4dfc4faa-5646-b2ab-8f59-21051dece433
    expr: 100 * GL2C_HIT_sum / (GL2C_HIT_sum + GL2C_MISS_sum)
    unit: '%'
    description: Share of the requests to L2 that hit
    groups: [default, cache]
    usage: percentage
  - name: Peak_Bandwidth
    guid: f740001d-229a-626d-439f-02b7d3400bfb
    expr: 1e9 * memory_bw
    unit: bytes/s
    description: The most that memory can move
    groups: [default, roofline]
    usage: ratio
