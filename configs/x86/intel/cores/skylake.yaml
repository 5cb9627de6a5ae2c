constants:
  heavy_share:
    (UOPS_RETIRED.RETIRE_SLOTS + UOPS_RETIRED.MACRO_FUSED - INST_RETIRED.ANY) / issue_slots
  icache_miss_cycles: ICACHE_DATA.STALLS + 2 * ICACHE_DATA.STALLS:c1:e1
  unknown_branch_cycles: 9 * BACLEARS.ANY
  microcode_switch_cycles: 2 * IDQ.MS_SWITCHES
include:
  - {file: ../events/skylake.yaml, lazy: true}
  - before-icelake.yaml
  - before-golden-cove.yaml
  - since-skylake.yaml
