# Stall causes of the Cortex-A55 and the Ascend CPUs. Causes can overlap, so they need not add up.
trees:
  - {name: topdown, title: "Stall cycles (share of cycles, not of slots)"}
metrics:
  - name: Frontend_Bound
    expr: 100 * STALL_FRONTEND / CPU_CYCLES
    unit: '%'
    description: Cycles that issued nothing because no instruction was ready
    tree: topdown
    groups: [topdown_l1]
    threshold: 10
    range: [0, 100]
    sample: [STALL_FRONTEND]
    advice: Shrink and regroup the hot code (profile-guided layout, less inlining) and put it on
      huge pages. -m itlb_effectiveness,l1i_cache_effectiveness tells which.
  - name: Frontend_Cache
    expr: 100 * STALL_FRONTEND_CACHE / CPU_CYCLES
    unit: '%'
    description: Cycles waiting for an instruction cache miss
    parent: Frontend_Bound
    threshold: self > 5
    range: [0, 100]
    sample: [STALL_FRONTEND_CACHE]
    advice: Shrink the hot code, or bring it together with profile-guided layout.
  - name: Frontend_TLB
    expr: 100 * STALL_FRONTEND_TLB / CPU_CYCLES
    unit: '%'
    description: Cycles waiting for an instruction TLB miss
    parent: Frontend_Bound
    threshold: self > 5
    range: [0, 100]
    sample: [STALL_FRONTEND_TLB]
    advice: Put the code on huge pages, or bring hot functions together.
  - name: Frontend_Predecode
    expr: 100 * STALL_FRONTEND_PDERR / CPU_CYCLES
    unit: '%'
    description: Cycles mending predecode errors
    parent: Frontend_Bound
    threshold: self > 5
    range: [0, 100]
    sample: [STALL_FRONTEND_PDERR]
    advice: Keep data out of the cache lines that hold code.
  - name: Backend_Bound
    expr: 100 * STALL_BACKEND / CPU_CYCLES
    unit: '%'
    description: Cycles that issued nothing while waiting for data or for an execution unit
    tree: topdown
    groups: [topdown_l1]
    threshold: 20
    range: [0, 100]
    sample: [STALL_BACKEND]
    advice: Look at the data first, with -m
      l1d_cache_effectiveness,l2_cache_effectiveness,dtlb_effectiveness. If it seldom misses,
      shorten chains of dependent operations.
  - name: Backend_Interlock
    expr: 100 * STALL_BACKEND_ILOCK / CPU_CYCLES
    unit: '%'
    description: Cycles waiting for the result of an earlier instruction
    parent: Backend_Bound
    threshold: self > 10
    range: [0, 100]
    sample: [STALL_BACKEND_ILOCK]
    advice: Unroll or interleave independent work, so that results are not needed at once.
  - name: Interlock_Address
    expr: 100 * STALL_BACKEND_ILOCK_AGU / CPU_CYCLES
    unit: '%'
    description: Cycles waiting for the operand of an address
    parent: Backend_Interlock
    threshold: self > 5
    range: [0, 100]
    sample: [STALL_BACKEND_ILOCK_AGU]
    advice: Compute addresses earlier, and chase fewer pointers.
  - name: Interlock_FPU
    expr: 100 * STALL_BACKEND_ILOCK_FPU / CPU_CYCLES
    unit: '%'
    description: Cycles waiting for a floating-point or SIMD result
    parent: Backend_Interlock
    threshold: self > 5
    range: [0, 100]
    sample: [STALL_BACKEND_ILOCK_FPU]
    advice: Use several accumulators.
  - name: Backend_Load
    expr: 100 * STALL_BACKEND_LD / CPU_CYCLES
    unit: '%'
    description: Cycles waiting for a load
    parent: Backend_Bound
    threshold: self > 10
    range: [0, 100]
    sample: [STALL_BACKEND_LD]
    advice: Block loops to fit the cache, make accesses sequential, or prefetch.
  - name: Load_Cache
    expr: 100 * STALL_BACKEND_LD_CACHE / CPU_CYCLES
    unit: '%'
    description: Cycles waiting for a load that missed the cache
    parent: Backend_Load
    threshold: self > 5
    range: [0, 100]
    sample: [STALL_BACKEND_LD_CACHE]
    advice: Block loops to fit the cache, make accesses sequential, or prefetch.
  - name: Load_TLB
    expr: 100 * STALL_BACKEND_LD_TLB / CPU_CYCLES
    unit: '%'
    description: Cycles waiting for a load that missed the TLB
    parent: Backend_Load
    threshold: self > 5
    range: [0, 100]
    sample: [STALL_BACKEND_LD_TLB]
    advice: Use huge pages, or touch fewer pages at a time.
  - name: Backend_Store
    expr: 100 * STALL_BACKEND_ST / CPU_CYCLES
    unit: '%'
    description: Cycles waiting for a store
    parent: Backend_Bound
    threshold: self > 10
    range: [0, 100]
    sample: [STALL_BACKEND_ST]
    advice: Write less, write whole lines in order, and keep threads off each other's lines.
  - name: Store_Buffer
    expr: 100 * STALL_BACKEND_ST_STB / CPU_CYCLES
    unit: '%'
    description: Cycles waiting for room in the store buffer
    parent: Backend_Store
    threshold: self > 5
    range: [0, 100]
    sample: [STALL_BACKEND_ST_STB]
    advice: Write less, write whole lines in order, and keep threads off each other's lines.
  - name: Store_TLB
    expr: 100 * STALL_BACKEND_ST_TLB / CPU_CYCLES
    unit: '%'
    description: Cycles waiting for a store that missed the TLB
    parent: Backend_Store
    threshold: self > 5
    range: [0, 100]
    sample: [STALL_BACKEND_ST_TLB]
    advice: Use huge pages, or touch fewer pages at a time.
