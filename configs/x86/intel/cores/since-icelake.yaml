# The PERF_METRICS register divides the slots in steps of 1/255, so its parts are taken as shares of
# their own sum. Most hypervisors hide it, and general counters then count the same things.
attributes: {counters: 8, fixed_counters: 4}
constants:
  has_perf_metrics: has(PERF_METRICS.RETIRING)
  issue_slots: TOPDOWN.SLOTS if has(TOPDOWN.SLOTS) else TOPDOWN.SLOTS_P
  perf_metrics_sum: PERF_METRICS.FRONTEND_BOUND + PERF_METRICS.BAD_SPECULATION +
    PERF_METRICS.RETIRING + PERF_METRICS.BACKEND_BOUND
  dropped_slots: INT_MISC.UOP_DROPPING
  frontend_share: (PERF_METRICS.FRONTEND_BOUND / perf_metrics_sum if has_perf_metrics else
    IDQ_UOPS_NOT_DELIVERED.CORE / issue_slots) - dropped_slots / issue_slots
  counted_backend_share: PERF_METRICS.BACKEND_BOUND / perf_metrics_sum if has_perf_metrics else
    TOPDOWN.BACKEND_BOUND_SLOTS / issue_slots
  backend_share: counted_backend_share
  retiring_share: PERF_METRICS.RETIRING / perf_metrics_sum if has_perf_metrics else
    UOPS_RETIRED.SLOTS / issue_slots
  bad_speculation_share: max(0, 1 - frontend_share - backend_share - retiring_share)
  icache_miss_cycles: ICACHE_DATA.STALLS
include:
  - {file: ../events/since-icelake.yaml, lazy: true}
  - since-skylake.yaml
