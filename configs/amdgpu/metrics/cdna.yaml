# The Instinct GPUs. Their sequencer counts time in ticks of 4 cycles. A compute unit has 4 SIMDs,
# so its ticks of VALU work can add up to its cycles.
constants:
  simd_per_cu: 4
  wave_front_size: 64
  cycles_per_wave_tick: 4
  counts_l2_load: true
metrics:
  - name: VALU_Utilization
    guid: 0be1cf64-f5e8-4a1c-06a6-40ae4430642b
    expr: 100 * SQ_ACTIVE_INST_VALU / (cu_per_gpu * Kernel_Cycles)
    unit: '%'
    description: Share of the time in which the vector ALUs worked
    parent: Compute_Bound
    groups: [valu]
    threshold: 40
    usage: percentage
    advice: Use fused multiply-add, packed or narrower types and fast math, and keep the lanes of a
      wave on one path.
  - name: SALU_Utilization
    guid: fd1be1fa-f1a9-4456-3db6-ee09e008cce7
    expr: 100 * SQ_ACTIVE_INST_SCA / (cu_per_gpu * Kernel_Cycles)
    unit: '%'
    description: Share of the time in which the scalar units worked
    parent: Compute_Bound
    groups: [salu]
    threshold: 40
    usage: percentage
    advice: Unroll loops, and move address and index arithmetic out of them.
  - name: L2_Utilization
    guid: e4cf2020-8a62-95c0-2759-c016164dda5f
    expr: 100 * (TCC_HIT_sum + TCC_MISS_sum) / (total_l2_chan * Kernel_Cycles)
    unit: '%'
    description: Requests to L2 as a share of what its channels can take
    parent: Memory_Bound
    groups: [cache]
    threshold: 40
    usage: percentage
    advice: Keep reused data in the LDS or in registers, and cut down on atomics.
  - name: L1_Utilization
    guid: b5c9aacb-5e47-8a60-db9c-711d32931000
    expr: 100 * TCP_TOTAL_CACHE_ACCESSES_sum / (cu_per_gpu * Kernel_Cycles)
    unit: '%'
    description: Line lookups in L1 as a share of what it can take
    parent: Memory_Bound
    groups: [cache]
    threshold: 40
    usage: percentage
    advice: Let the lanes of a wave share cache lines, and load wider vectors.
  - name: LDS_Utilization
    guid: b807fd4d-b0f0-6c2b-afdc-b6b548ff5d1a
    expr: 100 * SQ_LDS_IDX_ACTIVE / (cu_per_gpu * Kernel_Cycles)
    unit: '%'
    description: Share of the time in which the LDS worked, conflicts included
    parent: Memory_Bound
    groups: [lds]
    threshold: 40
    usage: percentage
    advice: Pad or swizzle LDS arrays if LDS_Bank_Conflicts is high, and else use wider accesses.
  - name: LDS_Bank_Conflicts
    guid: 021e823a-037c-9d4f-9b30-ae5a4dcf3bae
    expr: 100 * SQ_LDS_BANK_CONFLICT / SQ_LDS_IDX_ACTIVE
    unit: '%'
    description: Share of the LDS's working time lost to bank conflicts
    groups: [lds]
    range: [0, 100]
    usage: percentage
  - name: Active_Lanes
    guid: 8a6025a1-92bb-980c-1e01-e7b8d17ac266
    expr: 100 * SQ_THREAD_CYCLES_VALU / (SQ_ACTIVE_INST_VALU * wave_front_size)
    unit: '%'
    description: Share of a wave's lanes that were on in vector instructions
    groups: [valu]
    range: [0, 105]
    usage: percentage
  - name: VMEM_Instructions_Per_Wave
    guid: ad431a02-d38c-d9a7-52b4-689914dad338
    expr: SQ_INSTS_VMEM / SQ_WAVES
    description: Vector memory instructions that a wave ran
    groups: [instruction_mix]
    usage: items
  - name: Matrix_Instructions_Per_Wave
    guid: 395bc71f-5b2b-10ec-55cf-50b25e7e1b7b
    expr: SQ_INSTS_MFMA / SQ_WAVES
    description: Matrix instructions that a wave ran
    groups: [instruction_mix, matrix]
    usage: items
  - name: L1_Hit_Rate
    guid: 8d6c9fe9-ad02-9850-91e7-8de489e0b221
    expr: 100 - 100 * (TCP_TCC_READ_REQ_sum + TCP_TCC_WRITE_REQ_sum + TCP_TCC_ATOMIC_WITH_RET_REQ_sum
      + TCP_TCC_ATOMIC_WITHOUT_RET_REQ_sum) / TCP_TOTAL_CACHE_ACCESSES_sum
    unit: '%'
    description: Share of the vector L1's lookups that sent nothing to L2
    groups: [cache]
    range: [0, 100]
    usage: percentage
  - name: L2_Hit_Rate
    guid: 4dfc4faa-5646-b2ab-8f59-21051dece433
    expr: 100 * TCC_HIT_sum / (TCC_HIT_sum + TCC_MISS_sum)
    unit: '%'
    description: Share of the requests to L2 that hit
    groups: [default, cache]
    usage: percentage
  - name: Scalar_Cache_Hit_Rate
    guid: f104f0e6-5824-c98c-7911-77c67195a85a
    expr: 100 * SQC_DCACHE_HITS / (SQC_DCACHE_HITS + SQC_DCACHE_MISSES)
    unit: '%'
    description: Share of the scalar cache's lookups that hit
    groups: [cache]
    usage: percentage
  - name: Instruction_Cache_Hit_Rate
    guid: 359ecc8f-b416-c859-de65-104c3ec4381b
    expr: 100 * SQC_ICACHE_HITS / (SQC_ICACHE_HITS + SQC_ICACHE_MISSES)
    unit: '%'
    description: Share of the instruction cache's lookups that hit
    groups: [cache]
    usage: percentage
  - name: VMEM_Latency
    guid: 17ca3e4d-b811-04d8-30a6-fca17b311898
    expr: SQ_INST_LEVEL_VMEM_ACCUM / SQ_INSTS_VMEM
    unit: cycles
    description: Time that a vector memory instruction took
    groups: [latency]
    usage: cycles
  - name: Peak_Bandwidth
    guid: f740001d-229a-626d-439f-02b7d3400bfb
    expr: 1e9 * hbm_bw
    unit: bytes/s
    description: The most that memory can move
    groups: [default, roofline]
    usage: ratio
