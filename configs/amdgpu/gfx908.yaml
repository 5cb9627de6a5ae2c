description: Instinct MI100
include:
  - metrics/tree.yaml
  - metrics/kernel.yaml
  - metrics/cdna.yaml
  - metrics/traffic-64.yaml
  - metrics/no-flops.yaml
  - {file: events/cdna.yaml, lazy: true}
  - {file: events/gfx908.yaml, lazy: true}
attributes: {instances.XCC: 1, instances.TCC: 32}
constants:
  num_xcc: 1
  max_waves_per_simd: 10
  total_l2_chan: 32
  hbm_bw: {value: 1228.8, description: Peak memory bandwidth in GB/s}
