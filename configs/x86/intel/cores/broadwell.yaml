constants:
  fetch_latency_share: 4 * IDQ_UOPS_NOT_DELIVERED.CYCLES_0_UOPS_DELIV.CORE / issue_slots
  load_stall_cycles: CYCLE_ACTIVITY.STALLS_MEM_ANY
  idle_cycles: CYCLE_ACTIVITY.STALLS_TOTAL
  underused_cycles: UOPS_EXECUTED.CYCLES_GE_1_UOP_EXEC -
    (UOPS_EXECUTED.CYCLES_GE_3_UOPS_EXEC if is_fast else UOPS_EXECUTED.CYCLES_GE_2_UOPS_EXEC)
  itlb_miss_cycles:
    14 * ITLB_MISSES.STLB_HIT + ITLB_MISSES.WALK_DURATION:c1 + 7 * ITLB_MISSES.WALK_COMPLETED
include:
  - {file: ../events/broadwell.yaml, lazy: true}
  - haswell.yaml
  - ../metrics/p-core-flops.yaml
