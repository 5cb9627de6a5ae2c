# Top-down level 1 of the cores that count slots. A core's file can say how many cycles of each kind
# of stall are really the cost of a flush; they move to Bad_Speculation.
constants:
  frontend_flush_cycles: 0
  backend_flush_cycles: 0
  starved_percent: sbsa_frontend_bound - 100 * frontend_flush_cycles / CPU_CYCLES
  wrong_path_percent: sbsa_bad_speculation
  retiring_percent: sbsa_retiring
  # KVM hides the slot events and the width. `none` then makes way for the tree of stall cycles.
  counts_slots: has(slots * STALL_SLOT_BACKEND) or has(slots * STALL_SLOT_FRONTEND) or
    has(slots * STALL_SLOT)
trees:
  - {name: topdown, title: Top-down (share of issue slots), partition: true}
metrics:
  - name: Frontend_Bound
    expr: starved_percent if counts_slots else none
    unit: '%'
    description: Slots left empty because no instruction had been fetched and decoded
    tree: topdown
    groups: [topdown_l1]
    threshold: 15
    range: [0, 100]
    sample: [STALL_SLOT_FRONTEND]
    advice: Shrink and regroup the hot code (profile-guided layout, less inlining) and put it on
      huge pages. -m itlb_effectiveness,l1i_cache_effectiveness tells which.
  - name: Bad_Speculation
    expr: wrong_path_percent + 100 * (frontend_flush_cycles + backend_flush_cycles) / CPU_CYCLES
    unit: '%'
    description: Slots spent on a wrong path, or on recovering from one
    tree: topdown
    groups: [topdown_l1]
    threshold: 15
    range: [0, 100]
    sample: [BR_MIS_PRED_RETIRED]
    advice: Find the mispredicted branches with --by function, then sort their data or replace them
      with conditional selects.
  - name: Retiring
    expr: retiring_percent
    unit: '%'
    description: Slots that did useful work
    tree: topdown
    groups: [topdown_l1]
    threshold: 70
    range: [0, 100]
    sample: [OP_RETIRED]
    advice: The pipeline is busy, so do less work. -m operation_mix shows whether the code is
      vectorized.
  - name: Backend_Bound
    expr: sbsa_backend_bound - 100 * backend_flush_cycles / CPU_CYCLES if counts_slots else none
    unit: '%'
    description: Slots left empty while waiting for data or for an execution unit
    tree: topdown
    groups: [topdown_l1]
    threshold: 20
    range: [0, 100]
    sample: [STALL_SLOT_BACKEND]
    advice: Look at the data first, with -m
      l1d_cache_effectiveness,l2_cache_effectiveness,dtlb_effectiveness. If it seldom misses,
      shorten chains of dependent operations.
