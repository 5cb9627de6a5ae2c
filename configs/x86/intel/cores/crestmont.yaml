attributes: {counters: 8}
constants:
  pipeline_width: 6
  floating_point_operations: FP_FLOPS_RETIRED.ALL
include:
  - {file: ../events/crestmont.yaml, lazy: true}
  - e-core.yaml
  - ../metrics/e-core-level2.yaml
  - ../../flops.yaml
