# Stall causes of the in-order cores, as shares of cycles. They can overlap, so need not add up.
metrics:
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
