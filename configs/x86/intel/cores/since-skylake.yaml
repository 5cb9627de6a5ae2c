constants:
  itlb_miss_cycles: ICACHE_TAG.STALLS
  resteer_cycles: INT_MISC.CLEAR_RESTEER_CYCLES + unknown_branch_cycles
include:
  - p-core.yaml
  - {file: ../events/p-core.yaml, lazy: true}
  - ../metrics/p-core-flops.yaml
