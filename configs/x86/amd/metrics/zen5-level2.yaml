metrics:
  - name: frontend_bound_by_latency
    aliases: [frontend_bound_latency, Fetch_Latency]
    expr: fetch_latency_percent
    unit: '%'
    description: Slots of cycles in which fetch delivered nothing
    parent: Frontend_Bound
    threshold: 10
    range: [0, 100]
    sample: [de_no_dispatch_per_slot.no_ops_from_frontend]
    advice: -m frontend,branch tells cache and TLB misses from redirects.
  - name: frontend_bound_by_bandwidth
    aliases: [frontend_bound_bandwidth, Fetch_Bandwidth]
    expr: Frontend_Bound - fetch_latency_percent
    unit: '%'
    description: Slots of cycles in which fetch delivered too little
    parent: Frontend_Bound
    threshold: 15
    range: [0, 100]
    sample: [de_no_dispatch_per_slot.no_ops_from_frontend]
    advice: Keep hot loops within the operation cache, and take fewer branches.
  - name: bad_speculation_from_mispredicts
    aliases: [bad_speculation_mispredicts, Branch_Mispredicts]
    expr: Bad_Speculation * ratio(ex_ret_brn_misp, flushes)
    unit: '%'
    description: Slots lost to mispredicted branches
    parent: Bad_Speculation
    threshold: 5
    range: [0, 100]
    sample: [ex_ret_brn_misp]
    advice: Find the branches with --by function, then sort their data or make them conditional
      moves.
  - name: bad_speculation_from_pipeline_restarts
    aliases: [bad_speculation_pipeline_restarts, Machine_Clears]
    expr: Bad_Speculation * ratio(resyncs_or_nc_redirects, flushes)
    unit: '%'
    description: Slots lost to flushes that no branch caused
    parent: Bad_Speculation
    threshold: 5
    range: [0, 100]
    sample: [resyncs_or_nc_redirects]
    advice: Look for cache lines that threads share, and for writes next to running code.
  - name: backend_bound_by_memory
    aliases: [backend_bound_memory, Memory_Bound]
    expr: Backend_Bound * load_stall_share
    unit: '%'
    description: Slots lost while the oldest operation was a load
    parent: Backend_Bound
    threshold: 20
    range: [0, 100]
    sample: [ls_dmnd_fills_from_sys.all]
    advice: -m cache,tlb shows which level misses. Shrink the data, or visit it in order.
  - name: backend_bound_by_cpu
    aliases: [backend_bound_cpu, Core_Bound]
    expr: Backend_Bound * (1 - load_stall_share)
    unit: '%'
    description: Slots lost while the oldest was any other operation
    parent: Backend_Bound
    threshold: 10
    range: [0, 100]
    sample: [ex_no_retire.not_complete]
    advice: Break long chains with several accumulators, vectorize, and avoid division.
  - name: retiring_from_fastpath
    aliases: [retiring_fastpath]
    expr: Retiring * (1 - microcode_share)
    unit: '%'
    description: Slots of directly decoded instructions
    parent: Retiring
    threshold: 50
    range: [0, 100]
    sample: [ex_ret_ops]
    advice: Use wider vectors, or a better algorithm.
  - name: retiring_from_microcode
    aliases: [retiring_microcode]
    expr: Retiring * microcode_share
    unit: '%'
    description: Slots of microcode
    parent: Retiring
    threshold: 10
    range: [0, 100]
    sample: [ex_ret_ucode_ops]
    advice: Look for gathers, scatters and string instructions.
