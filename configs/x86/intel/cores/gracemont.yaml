attributes: {counters: 6}
constants:
  pipeline_width: 5
  # Intel's method takes the remainder here, and not the core's own event.
  wasted_slots:
    issue_slots - TOPDOWN_FE_BOUND.ALL_P - TOPDOWN_BE_BOUND.ALL_P - TOPDOWN_RETIRING.ALL_P
include: [e-core.yaml, ../metrics/e-core-level2.yaml]
