# Metrics that have one formula on every GPU.
constants:
  cu_per_gpu: simd_count / simd_per_cu
metrics:
  # The counter also runs while counting is set up, which is much of a short kernel's count.
  - name: Kernel_Cycles
    guid: ffe1e878-bbc8-1e4b-b4ff-86f62231338e
    expr: min(avg(GRBM_GUI_ACTIVE[*]), total_ns * max_engine_clk_fcompute / 1000)
      if has(total_ns) and has(max_engine_clk_fcompute) else avg(GRBM_GUI_ACTIVE[*])
    unit: cycles
    description: Shader clock cycles for which the kernels ran
    groups: [waves]
    usage: cycles
  - name: Waves
    guid: 47673f28-5e47-a322-c655-4f9058b59c4a
    expr: SQ_WAVES
    description: Waves launched
    groups: [default, waves, occupancy]
    usage: items
  - name: Waves_Per_CU
    guid: 269ce0ba-4a3a-f0ec-07be-fe18380204db
    expr: cycles_per_wave_tick * SQ_WAVE_CYCLES / (cu_per_gpu * Kernel_Cycles)
    description: Mean number of waves on a compute unit
    groups: [occupancy]
    usage: items
  - name: Occupancy
    guid: b906c537-63ff-e7ed-f894-8ac11929c157
    expr: 100 * Waves_Per_CU / (simd_per_cu * max_waves_per_simd)
    unit: '%'
    description: Share of the wave slots that held a wave
    groups: [default, occupancy]
    range: [0, 105]
    usage: percentage
  - name: Wave_Lifetime
    guid: aa211537-06f6-7f75-3f56-48067b8ec288
    expr: cycles_per_wave_tick * SQ_WAVE_CYCLES / SQ_WAVES
    unit: cycles
    description: Mean time from a wave's launch to its end
    groups: [waves]
    usage: cycles
  - name: VALU_Instructions_Per_Wave
    guid: ff734ccb-71a2-7b38-5829-5c9831aa64d0
    expr: SQ_INSTS_VALU / SQ_WAVES
    description: Vector ALU instructions that a wave ran
    groups: [instruction_mix, valu]
    usage: items
  - name: SALU_Instructions_Per_Wave
    guid: 81dc51e1-3fe2-46d2-2e56-7c23da641389
    expr: SQ_INSTS_SALU / SQ_WAVES
    description: Scalar ALU instructions that a wave ran
    groups: [instruction_mix, salu]
    usage: items
  - name: SMEM_Instructions_Per_Wave
    guid: 2027dc05-df3b-5389-c092-7ff401cc552c
    expr: SQ_INSTS_SMEM / SQ_WAVES
    description: Scalar memory instructions that a wave ran
    groups: [instruction_mix]
    usage: items
  - name: LDS_Instructions_Per_Wave
    guid: d78e2b95-431b-b168-5b5f-9bec7344cd89
    expr: SQ_INSTS_LDS / SQ_WAVES
    description: LDS instructions that a wave ran
    groups: [instruction_mix, lds]
    usage: items
  - name: LDS_Latency
    guid: fa901d99-f305-a85a-04a7-e2851c34f8cb
    expr: SQ_INST_LEVEL_LDS_ACCUM / SQ_INSTS_LDS
    unit: cycles
    description: Time that an LDS instruction took
    groups: [latency]
    usage: cycles
  - name: Memory_Bandwidth
    guid: 1ab706f5-80dc-cac2-31ba-5538ca56241c
    expr: 1e9 * (Bytes_Read + Bytes_Written) / total_ns
    unit: bytes/s
    description: Traffic between L2 and memory while the kernels ran
    groups: [default, memory, roofline]
    usage: ratio
