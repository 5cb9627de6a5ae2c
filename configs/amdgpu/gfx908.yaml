description: Instinct MI100
include:
  - metrics/tree.yaml
  - metrics/kernel.yaml
  - metrics/cdna.yaml
  - metrics/traffic-64.yaml
  - metrics/no-flops.yaml
  - {file: events/cdna.yaml, lazy: true}
  - {file: events/gfx908.yaml, lazy: true}
attributes:
  instances.XCC: 1
  instances.TCC: 32
  typical.simd_count: 480
  typical.simd_per_cu: 4
  typical.max_waves_per_simd: 10
  typical.num_xcc: 1
  typical.array_count: 8
  typical.simd_arrays_per_engine: 1
  typical.max_engine_clk_fcompute: 1502
  typical.wave_front_size: 64
  typical.gfx_target_version: 90008
constants:
  num_xcc: 1
  max_waves_per_simd: 10
  total_l2_chan: 32
  hbm_bw: {value: 1228.8, description: Peak memory bandwidth in GB/s}
