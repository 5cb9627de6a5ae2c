description: Instinct MI300A, MI300X, MI308X and MI325X
include:
  - metrics/tree.yaml
  - metrics/kernel.yaml
  - metrics/cdna.yaml
  - metrics/cdna3.yaml
  - metrics/flops.yaml
  - {file: events/cdna.yaml, lazy: true}
  - {file: events/cdna3.yaml, lazy: true}
  - {file: events/gfx942.yaml, lazy: true}
attributes:
  instances.TCC: 16
  typical.simd_count: 1216
  typical.simd_per_cu: 4
  typical.max_waves_per_simd: 8
  typical.num_xcc: 8
  typical.array_count: 32
  typical.simd_arrays_per_engine: 1
  typical.max_engine_clk_fcompute: 2100
  typical.wave_front_size: 64
  typical.gfx_target_version: 90402
constants:
  usual_hbm_bw: 6000 if has(device_id) and device_id == 0x74a5 else 5324.8
  matrix_f16_rate: {value: 2048, description: Operations of a compute unit in one cycle}
  matrix_f64_rate: 256
metrics:
  - name: Bytes_Read
    guid: ad867041-4094-14bf-a5ca-677491707813
    expr: 1024 * FETCH_SIZE if has(FETCH_SIZE) and not has(TCC_BUBBLE_sum) else
      128 * TCC_BUBBLE_sum + 32 * TCC_EA0_RDREQ_32B_sum
      + 64 * (TCC_EA0_RDREQ_sum - TCC_BUBBLE_sum - TCC_EA0_RDREQ_32B_sum)
    unit: bytes
    description: Bytes that L2 read from memory
    groups: [default, memory]
    usage: bytes
    range: [0, null]
  - {name: narrow_matrix_flops, hidden: true, expr: 512 * matrix_f8_ops}
  - {name: narrow_matrix_cycles, hidden: true, expr: 512 * matrix_f8_ops / 4096}
