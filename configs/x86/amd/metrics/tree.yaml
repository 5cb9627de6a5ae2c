# Top-down level 1 from Zen 4 on, and the shares of level 2, whose names differ between cores.
constants:
  dispatch_slots: pipeline_width * ls_not_halted_cyc
  fetch_latency_percent: 100 * pipeline_width * empty_frontend_cycles / dispatch_slots
  flushes: ex_ret_brn_misp + resyncs_or_nc_redirects
  load_stall_share: ratio(ex_no_retire.load_not_complete, ex_no_retire.not_complete)
  microcode_share: ratio(ex_ret_ucode_ops, ex_ret_ops)
trees:
  - {name: topdown, title: Top-down (share of dispatch slots), partition: true}
metrics:
  - name: Frontend_Bound
    aliases: [tma_frontend_bound]
    expr: 100 * de_no_dispatch_per_slot.no_ops_from_frontend / dispatch_slots
    unit: '%'
    description: Slots left empty because no instruction had been fetched and decoded
    tree: topdown
    threshold: 15
    range: [0, 100]
    partition: true
    sample: [de_no_dispatch_per_slot.no_ops_from_frontend]
    advice: Make the hot code smaller and keep it together, with profile-guided optimization.
  - name: Bad_Speculation
    aliases: [tma_bad_speculation]
    expr: 100 * (de_src_op_disp.all - ex_ret_ops) / dispatch_slots
    unit: '%'
    description: Slots spent on a wrong path
    tree: topdown
    threshold: 10
    range: [0, 100]
    partition: true
    sample: [ex_ret_brn_misp]
    advice: Operations are dispatched and then thrown away. Refilling the pipeline afterwards counts
      as Frontend_Bound.
  - name: Backend_Bound
    aliases: [tma_backend_bound]
    expr: 100 * de_no_dispatch_per_slot.backend_stalls / dispatch_slots
    unit: '%'
    description: Slots left empty while waiting for data or for an execution unit
    tree: topdown
    threshold: 20
    range: [0, 100]
    partition: true
    sample: [de_no_dispatch_per_slot.backend_stalls]
    advice: The queues behind dispatch are full; -l 2 tells memory from computation.
  - name: Retiring
    aliases: [tma_retiring]
    expr: 100 * ex_ret_ops / dispatch_slots
    unit: '%'
    description: Slots that did useful work
    tree: topdown
    threshold: 60
    range: [0, 100]
    partition: true
    sample: [ex_ret_ops]
    advice: Little is wasted, so speed has to come from fewer operations.
  - name: SMT_Contention
    expr: 100 * de_no_dispatch_per_slot.smt_contention / dispatch_slots
    unit: '%'
    description: Slots that went to the core's other thread
    tree: topdown
    threshold: 20
    range: [0, 100]
    advice: For the speed of one thread, leave the other thread of its core idle.
