description: Instinct MI210, MI250 and MI250X, of which each die is one GPU
include:
  - metrics/tree.yaml
  - metrics/kernel.yaml
  - metrics/cdna.yaml
  - metrics/traffic-64.yaml
  - metrics/flops.yaml
  - {file: events/cdna.yaml, lazy: true}
  - {file: events/gfx90a.yaml, lazy: true}
attributes:
  instances.XCC: 1
  instances.TCC: 32
  typical.simd_count: 440
  typical.simd_per_cu: 4
  typical.max_waves_per_simd: 8
  typical.num_xcc: 1
  typical.array_count: 8
  typical.simd_arrays_per_engine: 1
  typical.max_engine_clk_fcompute: 1700
  typical.wave_front_size: 64
  typical.gfx_target_version: 90010
constants:
  num_xcc: 1
  max_waves_per_simd: 8
  total_l2_chan: 32
  hbm_bw: {value: 1638.4, description: Peak memory bandwidth in GB/s}
  matrix_f16_rate: {value: 1024, description: Operations of a compute unit in one cycle}
  matrix_f64_rate: 256
  narrow_matrix_flops: 0
  narrow_matrix_cycles: 0
