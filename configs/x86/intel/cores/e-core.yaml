attributes: {fixed_counters: 3}
constants:
  issue_slots: pipeline_width * CPU_CLK_UNHALTED.CORE
  wasted_slots: TOPDOWN_BAD_SPECULATION.ALL_P
include:
  - {file: ../events/architectural.yaml, lazy: true}
  - {file: ../events/e-core.yaml, lazy: true}
  - ../metrics/e-core-tree.yaml
  - ../metrics/e-core.yaml
  - ../metrics/tlb.yaml
