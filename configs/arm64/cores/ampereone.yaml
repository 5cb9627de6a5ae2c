# An erratum (AC03_CPU_29) spoils the front end's stall events, so its share is what is left over.
attributes: {model: AmpereOne}
constants:
  slots: 4
  wrong_path_percent: 100 * (OP_SPEC - OP_RETIRED) / (slots * CPU_CYCLES)
  retiring_percent: 100 * OP_RETIRED / (slots * CPU_CYCLES)
  starved_percent: 100 - wrong_path_percent - retiring_percent - sbsa_backend_bound
  # The two spoiled events are too high by the same cycles.
  latency_percent: starved_percent +
    100 * (STALL_FRONTEND - STALL_SLOT_FRONTEND / slots) / CPU_CYCLES
metrics:
  - name: frontend_latency
    aliases: [Fetch_Latency]
    expr: latency_percent
    unit: '%'
    description: Slots of cycles in which fetch delivered nothing
    parent: Frontend_Bound
    threshold: 10
    range: [0, 100]
    sample: [L1I_CACHE_REFILL]
    advice: Shrink the hot code, or bring it together with profile-guided layout.
  - name: frontend_bandwidth
    aliases: [Fetch_Bandwidth]
    expr: starved_percent - latency_percent
    unit: '%'
    description: Slots of cycles in which fetch delivered too little
    parent: Frontend_Bound
    threshold: 15
    range: [0, 100]
    sample: [BR_RETIRED]
    advice: Take fewer branches, by unrolling and by letting the common case fall through.
  - name: branch_mispredict
    aliases: [Branch_Mispredicts]
    expr: wrong_path_percent * ratio(BR_MIS_PRED_RETIRED, GPC_FLUSH)
    unit: '%'
    description: Slots lost to mispredicted branches
    parent: Bad_Speculation
    threshold: 10
    range: [0, 100]
    sample: [BR_MIS_PRED_RETIRED]
    advice: Find the mispredicted branches with --by function, then sort their data or replace them
      with conditional selects.
  - name: other_miss_pred
    aliases: [Machine_Clears]
    expr: wrong_path_percent - branch_mispredict
    unit: '%'
    description: Slots lost to flushes that no branch caused
    parent: Bad_Speculation
    threshold: 10
    range: [0, 100]
    sample: [GPC_FLUSH_MEM_FAULT]
    advice: Look for cache lines that threads share, and for barriers.
  - name: backend_memory
    aliases: [Memory_Bound]
    expr: 100 * (STALL_BACKEND_TLB + STALL_BACKEND_CACHE) / CPU_CYCLES
    unit: '%'
    description: Slots lost while a miss of the data cache or TLB held dispatch up
    parent: Backend_Bound
    threshold: 20
    range: [0, 100]
    sample: [STALL_BACKEND_CACHE]
    advice: Block loops to fit the cache, make accesses sequential, or prefetch.
  - name: backend_core
    aliases: [Core_Bound]
    expr: max(0, Backend_Bound - backend_memory)
    unit: '%'
    description: Slots lost to busy execution units and to dependent operations
    parent: Backend_Bound
    threshold: 10
    range: [0, 100]
    sample: [STALL_BACKEND_RESOURCE]
    advice: Unroll or interleave independent work, so that results are not needed at once.
include:
  - ../metrics/slot-tree.yaml
  - {file: ../events/ampereone-first.yaml, match: {cpu: 0xc0.fac3.}, lazy: true}
  - {file: ../events/ampereone.yaml, lazy: true}
