description: Instinct MI350X and MI355X
include:
  - metrics/tree.yaml
  - metrics/kernel.yaml
  - metrics/cdna.yaml
  - metrics/cdna3.yaml
  - metrics/flops.yaml
  - {file: events/cdna.yaml, lazy: true}
  - {file: events/cdna3.yaml, lazy: true}
  - {file: events/gfx950.yaml, lazy: true}
attributes:
  instances.TCC: 16
  typical.simd_count: 1024
  typical.simd_per_cu: 4
  typical.max_waves_per_simd: 8
  typical.num_xcc: 8
  typical.array_count: 32
  typical.simd_arrays_per_engine: 1
  typical.max_engine_clk_fcompute: 2200
  typical.wave_front_size: 64
  typical.gfx_target_version: 90500
constants:
  usual_hbm_bw: 8000
  matrix_f16_rate: {value: 4096, description: Operations of a compute unit in one cycle}
  matrix_f64_rate: 128
metrics:
  # TCC_BUBBLE stays 0 here, so ROCm's FETCH_SIZE takes 128-byte reads for 64 bytes.
  - name: Bytes_Read
    guid: ad867041-4094-14bf-a5ca-677491707813
    expr: 32 * TCC_EA0_RDREQ_32B_sum + (64 * TCC_EA0_RDREQ_64B_sum + 128 * TCC_EA0_RDREQ_128B_sum
      if has(TCC_EA0_RDREQ_64B_sum) and has(TCC_EA0_RDREQ_128B_sum)
      else estimate(128 * (TCC_EA0_RDREQ_sum - TCC_EA0_RDREQ_32B_sum)))
    unit: bytes
    description: Bytes that L2 read from memory
    groups: [default, memory]
    usage: bytes
    range: [0, null]
  - name: narrow_matrix_flops
    hidden: true
    expr: 512 * (matrix_f8_ops + SQ_INSTS_VALU_MFMA_MOPS_F6F4)
  - name: narrow_matrix_cycles
    hidden: true
    expr: 512 * (matrix_f8_ops / 8192 + SQ_INSTS_VALU_MFMA_MOPS_F6F4 / 16384)
