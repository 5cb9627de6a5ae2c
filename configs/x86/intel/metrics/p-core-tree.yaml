# The top-down tree of the P-cores. The files in ../cores say how each core counts the shares.
trees:
  - {name: topdown, title: Top-down (share of issue slots), partition: true}
metrics:
  - name: Frontend_Bound
    aliases: [tma_frontend_bound]
    expr: 100 * frontend_share
    unit: '%'
    description: Slots left empty because no instruction had been fetched and decoded
    tree: topdown
    threshold: 15
    range: [0, 100]
    partition: true
    sample: [FRONTEND_RETIRED.LATENCY_GE_4]
    advice: The hot code is too large or too scattered. Try profile-guided optimization and a
      post-link layout tool.
  - name: Fetch_Latency
    aliases: [Frontend_Latency, tma_fetch_latency]
    expr: 100 * fetch_latency_share
    unit: '%'
    description: Slots of cycles in which fetch delivered nothing
    parent: Frontend_Bound
    threshold: 10
    range: [0, 100]
    sample: [FRONTEND_RETIRED.LATENCY_GE_16]
    advice: Fetch is waiting on a miss or a redirect; -l 3 tells which.
  - name: Fetch_Bandwidth
    aliases: [Frontend_Bandwidth, tma_fetch_bandwidth]
    expr: 100 * max(0, frontend_share - fetch_latency_share)
    unit: '%'
    description: Slots of cycles in which fetch delivered too little
    parent: Frontend_Bound
    threshold: 20
    range: [0, 100]
    sample: [FRONTEND_RETIRED.DSB_MISS]
    advice: Keep hot loops small enough for the operation cache, align them, and take fewer
      branches.
  - name: Bad_Speculation
    aliases: [tma_bad_speculation]
    expr: 100 * bad_speculation_share
    unit: '%'
    description: Slots spent on a wrong path, or on recovering from one
    tree: topdown
    threshold: 15
    range: [0, 100]
    partition: true
    sample: [BR_MISP_RETIRED.ALL_BRANCHES]
    advice: Work is being thrown away. Fix this first, since wrong paths inflate the other nodes
      too.
  - name: Branch_Mispredicts
    aliases: [tma_branch_mispredicts]
    expr: 100 * mispredict_share
    unit: '%'
    description: Slots lost to mispredicted branches
    parent: Bad_Speculation
    threshold: 10
    range: [0, 100]
    sample: [BR_MISP_RETIRED.ALL_BRANCHES]
    advice: Find the branches with --by function, then sort their data or replace them with
      conditional moves or a table.
  - name: Machine_Clears
    aliases: [tma_machine_clears]
    expr: 100 * max(0, bad_speculation_share - mispredict_share)
    unit: '%'
    description: Slots lost to flushes that no branch caused
    parent: Bad_Speculation
    threshold: 10
    range: [0, 100]
    sample: [MACHINE_CLEARS.COUNT]
    advice: Look for cache lines that threads share, for writes next to running code, and for page
      faults.
  - name: Backend_Bound
    aliases: [tma_backend_bound]
    expr: 100 * backend_share
    unit: '%'
    description: Slots left empty while waiting for data or for an execution unit
    tree: topdown
    threshold: 20
    range: [0, 100]
    partition: true
    sample: [CYCLE_ACTIVITY.STALLS_TOTAL]
    advice: Operations arrive faster than they finish; -l 2 tells memory from computation.
  - name: Memory_Bound
    aliases: [tma_memory_bound]
    expr: 100 * memory_share
    unit: '%'
    description: Slots lost while loads or stores were outstanding
    parent: Backend_Bound
    threshold: 20
    range: [0, 100]
    sample: [MEM_LOAD_RETIRED.L1_MISS, MEM_LOAD_RETIRED.L3_MISS]
    advice: -m cache,tlb shows which level misses. Shrink the data, visit it in order, work in
      blocks that fit the cache, or use huge pages.
  - name: Core_Bound
    aliases: [tma_core_bound]
    expr: 100 * max(0, backend_share - memory_share)
    unit: '%'
    description: Slots lost to busy execution units and to dependent operations
    parent: Backend_Bound
    threshold: 10
    range: [0, 100]
    sample: [CPU_CLK_UNHALTED.THREAD]
    advice: Break long chains with several accumulators, vectorize, and avoid division.
  - name: Retiring
    aliases: [tma_retiring]
    expr: 100 * retiring_share
    unit: '%'
    description: Slots that did useful work
    tree: topdown
    threshold: 70
    range: [0, 100]
    partition: true
    sample: [INST_RETIRED.PREC_DIST]
    advice: The pipeline is busy, so only less work is faster. Vectorize, or find a better
      algorithm.
  - name: Light_Operations
    aliases: [tma_light_operations]
    expr: 100 * max(0, retiring_share - heavy_share)
    unit: '%'
    description: Slots of instructions that need one operation
    parent: Retiring
    threshold: 60
    range: [0, 100]
    sample: [INST_RETIRED.PREC_DIST]
    advice: Execute fewer instructions. -m flops shows how much of the arithmetic is scalar.
  - name: Heavy_Operations
    aliases: [tma_heavy_operations]
    expr: 100 * heavy_share
    unit: '%'
    description: Slots of instructions that need several operations, or microcode
    parent: Retiring
    threshold: 10
    range: [0, 100]
    sample: [IDQ.MS_UOPS]
    advice: Look for gathers, string instructions and denormal numbers (set flush-to-zero).
