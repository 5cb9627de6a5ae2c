constants:
  pipeline_width: 6
  fetch_latency_share: (PERF_METRICS.FETCH_LATENCY / perf_metrics_sum if has_perf_metrics else
    pipeline_width * IDQ_UOPS_NOT_DELIVERED.CYCLES_0_UOPS_DELIV.CORE / issue_slots) -
    dropped_slots / issue_slots
  mispredict_share: PERF_METRICS.BRANCH_MISPREDICTS / perf_metrics_sum if has_perf_metrics else
    TOPDOWN.BR_MISPREDICT_SLOTS / issue_slots
  memory_share: PERF_METRICS.MEMORY_BOUND / perf_metrics_sum if has_perf_metrics else
    TOPDOWN.MEMORY_BOUND_SLOTS / issue_slots
  heavy_share: PERF_METRICS.HEAVY_OPERATIONS / perf_metrics_sum if has_perf_metrics else
    UOPS_RETIRED.HEAVY / issue_slots
  unknown_branch_cycles: INT_MISC.UNKNOWN_BRANCH_CYCLES
  microcode_switch_cycles: 3 * UOPS_RETIRED.MS:c1:e1 * UOPS_ISSUED.ANY / UOPS_RETIRED.SLOTS
include:
  - {file: ../events/golden-cove.yaml, lazy: true}
  - since-icelake.yaml
