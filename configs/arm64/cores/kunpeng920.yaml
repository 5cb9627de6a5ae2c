# HiSilicon's hip08 (TaiShan V110). The formulas use codes for which HiSilicon publishes no name;
# the names that pmux gives those are its own.
attributes:
  model: Kunpeng 920
  counters: 12
constants:
  slots: 4
events:
  - {name: STATIC_PRED_FLUSH, encoding: event=0x1001, description: Flushes by the static branch predictor}
  - {name: BR_MIS_PRED_POP, encoding: event=0x100d, description: Mispredicted returns}
  - {name: BR_MIS_PRED_INDIRECT, encoding: event=0x1010, description: Mispredicted indirect branches}
  - {name: BR_MIS_PRED_PUSH_A, encoding: event=0x1013, description: "Mispredicted calls, first of two kinds"}
  - {name: BR_MIS_PRED_PUSH_B, encoding: event=0x1016, description: "Mispredicted calls, second of two kinds"}
  - {name: L1I_CACHE_PRF, encoding: event=0x102e, description: L1 instruction cache look-ups by the prefetcher}
  - {name: L1I_CACHE_PRF_REFILL, encoding: event=0x102f, description: L1 instruction cache refills for the prefetcher}
  - {name: IQ_IS_EMPTY, encoding: event=0x1043, description: Cycles with nothing in the instruction queue}
  - {name: IF_IS_STALL, encoding: event=0x1044, description: Cycles in which fetching stalled}
  - {name: ROB_STALL_CYCLE, encoding: event=0x2004, description: Cycles with a full reorder buffer}
  - {name: PC_BUFFER_STALL_CYCLE, encoding: event=0x2005, description: Cycles with a full program counter buffer}
  - {name: PTAG_STALL_A, encoding: event=0x2006, description: "Cycles without a rename register, first of three kinds"}
  - {name: PTAG_STALL_B, encoding: event=0x2007, description: "Cycles without a rename register, second of three kinds"}
  - {name: PTAG_STALL_C, encoding: event=0x2008, description: "Cycles without a rename register, third of three kinds"}
  - {name: SYNC_STALL_CYCLE, encoding: event=0x2010, description: Cycles waiting for a serializing instruction}
  - {name: NUKE_FLUSH_COUNT, encoding: event=0x2012, description: Flushes for memory ordering}
  - {name: OOO_FLUSH_COUNT, encoding: event=0x2013, description: Flushes by the out-of-order engine}
  - {name: FETCH_BUBBLE, encoding: event=0x2014,
     description: Slots that the back end could have taken but got nothing for}
  - {name: FETCH_STALL_CYCLE, encoding: event=0x201d, description: Cycles in which the front end delivered nothing}
  - {name: SAVEOPQ_STALL_CYCLE, encoding: event=0x201e, description: Cycles with a full queue of saved operations}
  - {name: PRF_REQ, encoding: event=0x6013, description: Data prefetches requested}
  - {name: HIT_ON_PRF, encoding: event=0x6014, description: Accesses that found a prefetched line}
  - {name: EXE_STALL_CYCLE, encoding: event=0x7001, description: Cycles that issued fewer than four operations}
  - {name: DIV_STALL_CYCLE, encoding: event=0x7002, description: Cycles waiting for the divider}
  - {name: FSU_STALL_CYCLE, encoding: event=0x7003, description: Cycles waiting for the floating-point and SIMD unit}
  - {name: MEM_STALL_ANYLOAD, encoding: event=0x7004, description: Idle cycles with a load outstanding}
  - {name: MEM_STALL_ANYSTORE, encoding: event=0x7005, description: Idle cycles with a store outstanding}
  - {name: MEM_STALL_L1MISS, encoding: event=0x7006, description: Idle cycles with a load that missed the L1}
  - {name: MEM_STALL_L2MISS, encoding: event=0x7007, description: Idle cycles with a load that missed the L2}
trees:
  - {name: topdown, title: Top-down (share of issue slots), partition: true}
metrics:
  - name: Frontend_Bound
    expr: 100 * FETCH_BUBBLE / (slots * CPU_CYCLES)
    unit: '%'
    description: Slots left empty because no instruction had been fetched and decoded
    tree: topdown
    groups: [topdown_l1]
    threshold: 15
    range: [0, 100]
    sample: [FETCH_BUBBLE]
    advice: Shrink and regroup the hot code (profile-guided layout, less inlining) and put it on
      huge pages. -m itlb_effectiveness,l1i_cache_effectiveness tells which.
  - name: fetch_latency_bound
    expr: 100 * FETCH_STALL_CYCLE / CPU_CYCLES
    unit: '%'
    description: Cycles in which the front end delivered nothing
    parent: Frontend_Bound
    threshold: self > 10
    range: [0, 100]
    sample: [FETCH_STALL_CYCLE]
    advice: Shrink and regroup the hot code (profile-guided layout, less inlining) and put it on
      huge pages. -m itlb_effectiveness,l1i_cache_effectiveness tells which.
  - name: idle_by_itlb_miss
    expr: 100 * (15 * (L2I_TLB - L2I_TLB_REFILL) + 100 * L2I_TLB_REFILL) / CPU_CYCLES
    unit: '%'
    description: Cycles lost to instruction TLB misses, at a fixed cost for each
    parent: fetch_latency_bound
    threshold: self > 5
    range: [0, null]
    advice: Put the code on huge pages, or bring hot functions together.
  - name: idle_by_icache_miss
    expr: 100 * (15 * (L2I_CACHE - L2I_CACHE_REFILL) + 100 * L2I_CACHE_REFILL) / CPU_CYCLES
    unit: '%'
    description: Cycles lost to instruction cache misses, at a fixed cost for each
    parent: fetch_latency_bound
    threshold: self > 5
    range: [0, null]
    advice: Shrink the hot code, or bring it together with profile-guided layout.
  - name: bp_misp_flush
    expr: 100 * 5 * BR_MIS_PRED / CPU_CYCLES
    unit: '%'
    description: Cycles lost to refetching after mispredictions, at a fixed cost for each
    parent: fetch_latency_bound
    threshold: self > 5
    range: [0, null]
    advice: Find the mispredicted branches with --by function, then sort their data or replace them
      with conditional selects.
  - name: ooo_flush
    expr: 100 * 5 * OOO_FLUSH_COUNT / CPU_CYCLES
    unit: '%'
    description: Cycles lost to refetching after machine clears, at a fixed cost for each
    parent: fetch_latency_bound
    threshold: self > 5
    range: [0, null]
  - name: sp_flush
    expr: 100 * 5 * STATIC_PRED_FLUSH / CPU_CYCLES
    unit: '%'
    description: Cycles lost to branches that only the static predictor saw, at a fixed cost for each
    parent: fetch_latency_bound
    threshold: self > 5
    range: [0, null]
    advice: Shrink the hot code, or bring it together with profile-guided layout.
  - name: fetch_bandwidth_bound
    expr: Frontend_Bound - fetch_latency_bound
    unit: '%'
    description: Slots left empty in cycles that delivered something
    parent: Frontend_Bound
    threshold: self > 10
    range: [0, 100]
    advice: Take fewer branches, by unrolling and by letting the common case fall through.
  - name: Bad_Speculation
    expr: 100 * (INST_SPEC - INST_RETIRED) / (slots * CPU_CYCLES)
    unit: '%'
    description: Slots spent on a wrong path
    tree: topdown
    groups: [topdown_l1]
    threshold: 15
    range: [0, 100]
    sample: [BR_MIS_PRED]
    advice: Find the mispredicted branches with --by function, then sort their data or replace them
      with conditional selects.
  - name: branch_mispredicts
    expr: Bad_Speculation * BR_MIS_PRED / (BR_MIS_PRED + OOO_FLUSH_COUNT)
    unit: '%'
    description: Slots lost to mispredicted branches
    parent: Bad_Speculation
    threshold: self > 10
    range: [0, 100]
    sample: [BR_MIS_PRED]
    advice: Find the mispredicted branches with --by function, then sort their data or replace them
      with conditional selects.
  - name: indirect_branch
    expr: 100 * BR_MIS_PRED_INDIRECT / BR_MIS_PRED
    unit: '%'
    description: Share of mispredictions at indirect branches
    parent: branch_mispredicts
    threshold: self > 20
    range: [0, 100]
    sample: [BR_MIS_PRED_INDIRECT]
    advice: Group the work by target, or test for the common target first.
  - name: push_branch
    expr: 100 * (BR_MIS_PRED_PUSH_A + BR_MIS_PRED_PUSH_B) / BR_MIS_PRED
    unit: '%'
    description: Share of mispredictions at calls
    parent: branch_mispredicts
    threshold: self > 20
    range: [0, 100]
    advice: Group the work by callee, or call the common one directly.
  - name: pop_branch
    expr: 100 * BR_MIS_PRED_POP / BR_MIS_PRED
    unit: '%'
    description: Share of mispredictions at returns
    parent: branch_mispredicts
    threshold: self > 20
    range: [0, 100]
    sample: [BR_MIS_PRED_POP]
    advice: Make call chains shallower, and keep calls and returns paired.
  - name: other_branch
    expr: 100 - indirect_branch - push_branch - pop_branch
    unit: '%'
    description: Share of mispredictions at other branches, mostly conditional
    parent: branch_mispredicts
    threshold: self > 20
    range: [0, 100]
    advice: Find the mispredicted branches with --by function, then sort their data or replace them
      with conditional selects.
  - name: machine_clears
    expr: Bad_Speculation - branch_mispredicts
    unit: '%'
    description: Slots lost to flushes that no branch caused
    parent: Bad_Speculation
    threshold: self > 10
    range: [0, 100]
    sample: [OOO_FLUSH_COUNT]
  - name: nuke_flush
    expr: 100 * NUKE_FLUSH_COUNT / OOO_FLUSH_COUNT
    unit: '%'
    description: Share of machine clears for memory ordering
    parent: machine_clears
    threshold: self > 20
    range: [0, 100]
    sample: [NUKE_FLUSH_COUNT]
    advice: Look for lines that threads share, and loads that follow a store to the same place.
  - name: other_flush
    expr: 100 - nuke_flush
    unit: '%'
    description: Share of machine clears of other causes
    parent: machine_clears
    threshold: self > 20
    range: [0, 100]
  - name: Retiring
    expr: 100 * INST_RETIRED / (slots * CPU_CYCLES)
    unit: '%'
    description: Slots that did useful work
    tree: topdown
    groups: [topdown_l1]
    threshold: 70
    range: [0, 100]
    sample: [INST_RETIRED]
    advice: The pipeline is busy, so do less work. -m operation_mix shows whether the code is
      vectorized.
  - name: Backend_Bound
    expr: 100 - Frontend_Bound - Bad_Speculation - Retiring
    unit: '%'
    description: Slots left empty while waiting for data or for an execution unit
    tree: topdown
    groups: [topdown_l1]
    threshold: 20
    range: [0, 100]
    sample: [EXE_STALL_CYCLE]
    advice: Look at the data first, with -m
      l1d_cache_effectiveness,l2_cache_effectiveness,dtlb_effectiveness. If it seldom misses,
      shorten chains of dependent operations.
  - name: core_bound
    expr: 100 * (EXE_STALL_CYCLE - MEM_STALL_ANYLOAD - MEM_STALL_ANYSTORE) / CPU_CYCLES
    unit: '%'
    description: Cycles short of a full issue that did not wait for memory
    parent: Backend_Bound
    threshold: self > 10
    range: [0, 100]
    advice: Unroll or interleave independent work, so that results are not needed at once.
  - name: divider
    expr: 100 * DIV_STALL_CYCLE / CPU_CYCLES
    unit: '%'
    description: Cycles waiting for the divider
    parent: core_bound
    threshold: self > 5
    range: [0, 100]
    sample: [DIV_STALL_CYCLE]
    advice: Multiply by a reciprocal, or divide by constants.
  - name: fsu_stall
    expr: 100 * FSU_STALL_CYCLE / CPU_CYCLES
    unit: '%'
    description: Cycles waiting for the floating-point and SIMD unit
    parent: core_bound
    threshold: self > 5
    range: [0, 100]
    sample: [FSU_STALL_CYCLE]
    advice: Use several accumulators.
  - name: exe_ports_util
    expr: core_bound - divider - fsu_stall
    unit: '%'
    description: Cycles with too little independent work for the ports
    parent: core_bound
    threshold: self > 5
    range: [0, 100]
    advice: Unroll or interleave independent work, so that results are not needed at once.
  - name: sync_stall
    expr: 100 * SYNC_STALL_CYCLE / CPU_CYCLES
    unit: '%'
    description: Cycles waiting for a serializing instruction
    parent: core_bound
    threshold: self > 5
    range: [0, 100]
    sample: [SYNC_STALL_CYCLE]
    advice: Use fewer barriers and system registers.
  - name: rob_stall
    expr: 100 * ROB_STALL_CYCLE / CPU_CYCLES
    unit: '%'
    description: Cycles with a full reorder buffer
    parent: core_bound
    threshold: self > 5
    range: [0, 100]
    sample: [ROB_STALL_CYCLE]
  - name: ptag_stall
    expr: 100 * (PTAG_STALL_A + PTAG_STALL_B + PTAG_STALL_C) / CPU_CYCLES
    unit: '%'
    description: Cycles without a free rename register
    parent: core_bound
    threshold: self > 5
    range: [0, 100]
  - name: saveopq_stall
    expr: 100 * SAVEOPQ_STALL_CYCLE / CPU_CYCLES
    unit: '%'
    description: Cycles with a full queue of saved operations
    parent: core_bound
    threshold: self > 5
    range: [0, 100]
    sample: [SAVEOPQ_STALL_CYCLE]
  - name: pc_buffer_stall
    expr: 100 * PC_BUFFER_STALL_CYCLE / CPU_CYCLES
    unit: '%'
    description: Cycles with a full program counter buffer
    parent: core_bound
    threshold: self > 5
    range: [0, 100]
    sample: [PC_BUFFER_STALL_CYCLE]
  - name: memory_bound
    expr: 100 * (MEM_STALL_ANYLOAD + MEM_STALL_ANYSTORE) / CPU_CYCLES
    unit: '%'
    description: Cycles waiting for a load or a store
    parent: Backend_Bound
    threshold: self > 10
    range: [0, 100]
    advice: Block loops to fit the cache, make accesses sequential, or prefetch.
  - name: l1_bound
    expr: 100 * (MEM_STALL_ANYLOAD - MEM_STALL_L1MISS) / CPU_CYCLES
    unit: '%'
    description: Cycles waiting for loads that hit the L1
    parent: memory_bound
    threshold: self > 5
    range: [0, 100]
    advice: Chase fewer pointers, and check -m dtlb_effectiveness.
  - name: l2_bound
    expr: 100 * (MEM_STALL_L1MISS - MEM_STALL_L2MISS) / CPU_CYCLES
    unit: '%'
    description: Cycles waiting for loads that hit the L2
    parent: memory_bound
    threshold: self > 5
    range: [0, 100]
    advice: Block loops to fit the cache, make accesses sequential, or prefetch.
  - name: mem_bound
    expr: 100 * MEM_STALL_L2MISS / CPU_CYCLES
    unit: '%'
    description: Cycles waiting for loads that missed the L2
    parent: memory_bound
    threshold: self > 5
    range: [0, 100]
    sample: [MEM_STALL_L2MISS]
    advice: Block loops to fit the cache, make accesses sequential, or prefetch.
  - name: store_bound
    expr: 100 * MEM_STALL_ANYSTORE / CPU_CYCLES
    unit: '%'
    description: Cycles waiting for stores
    parent: memory_bound
    threshold: self > 5
    range: [0, 100]
    sample: [MEM_STALL_ANYSTORE]
    advice: Write less, write whole lines in order, and keep threads off each other's lines.
