# What gfx942 and gfx950 share.
constants:
  max_waves_per_simd: 8
  total_l2_chan: 16 * num_xcc
  hbm_bw:
    description: Peak memory bandwidth in GB/s
    value: mem_width / 8 * 4 * mem_clk_max / 1000 if has(mem_width) and has(mem_clk_max)
      else estimate(usual_hbm_bw)
metrics:
  - name: Bytes_Written
    guid: 293e997f-5940-2ca8-2dd6-e0f1d059d7aa
    expr: 1024 * WRITE_SIZE if has(WRITE_SIZE) and not has(TCC_EA0_WRREQ_64B_sum) else
      64 * TCC_EA0_WRREQ_64B_sum + 32 * (TCC_EA0_WRREQ_sum - TCC_EA0_WRREQ_64B_sum)
    unit: bytes
    description: Bytes that L2 wrote to memory
    groups: [default, memory]
    usage: bytes
    range: [0, null]
  - name: Memory_Read_Latency
    guid: 9f455a67-6f6d-d637-759d-be3eeda5c862
    expr: TCC_EA0_RDREQ_LEVEL_sum / TCC_EA0_RDREQ_sum
    unit: cycles
    description: Time that a read from memory took, as L2 saw it
    groups: [latency]
    usage: cycles
  # rocprof-compute did not collect this counter before ROCm 6.4.
  - name: matrix_f8_ops
    hidden: true
    expr: SQ_INSTS_VALU_MFMA_MOPS_F8 if has(SQ_INSTS_VALU_MFMA_MOPS_F8) else estimate(0)
