# The deeper levels of the cores that count the causes of stalls. As Arm defines them, each is a
# share of its parent's stall cycles, not of all slots.
metrics:
  - name: frontend_core_bound
    expr: 100 * STALL_FRONTEND_CPUBOUND / STALL_FRONTEND
    unit: '%'
    description: Share of front-end stalls that are not for memory
    parent: Frontend_Bound
    threshold: self > 20
    range: [0, 100]
    sample: [STALL_FRONTEND_CPUBOUND]
  - name: frontend_core_flush_bound
    expr: 100 * STALL_FRONTEND_FLUSH / STALL_FRONTEND_CPUBOUND
    unit: '%'
    description: Share of those spent refilling after a flush
    parent: frontend_core_bound
    threshold: self > 20
    range: [0, 100]
    sample: [STALL_FRONTEND_FLUSH]
    advice: Find the mispredicted branches with --by function, then sort their data or replace them
      with conditional selects.
  - name: frontend_core_flow_bound
    expr: 100 * STALL_FRONTEND_FLOW / STALL_FRONTEND_CPUBOUND
    unit: '%'
    description: Share of those waiting for the branch predictor
    parent: frontend_core_bound
    threshold: self > 20
    range: [0, 100]
    sample: [STALL_FRONTEND_FLOW]
    advice: Take fewer branches, by unrolling and by letting the common case fall through.
  - name: frontend_mem_bound
    expr: 100 * STALL_FRONTEND_MEMBOUND / STALL_FRONTEND
    unit: '%'
    description: Share of front-end stalls that wait for memory
    parent: Frontend_Bound
    threshold: self > 20
    range: [0, 100]
    sample: [STALL_FRONTEND_MEMBOUND]
    advice: Shrink and regroup the hot code (profile-guided layout, less inlining) and put it on
      huge pages. -m itlb_effectiveness,l1i_cache_effectiveness tells which.
  - name: frontend_mem_cache_bound
    expr: 100 * (STALL_FRONTEND_L1I + STALL_FRONTEND_MEM) / STALL_FRONTEND_MEMBOUND
    unit: '%'
    description: Share of those waiting for a cache miss
    parent: frontend_mem_bound
    threshold: self > 20
    range: [0, 100]
    advice: Shrink the hot code, or bring it together with profile-guided layout.
  - name: frontend_cache_l1i_bound
    expr: 100 * STALL_FRONTEND_L1I / (STALL_FRONTEND_L1I + STALL_FRONTEND_MEM)
    unit: '%'
    description: Share of those that the L2 served
    parent: frontend_mem_cache_bound
    threshold: self > 20
    range: [0, 100]
    sample: [STALL_FRONTEND_L1I]
    advice: Shrink the hot code, or bring it together with profile-guided layout.
  - name: frontend_cache_l2i_bound
    expr: 100 * STALL_FRONTEND_MEM / (STALL_FRONTEND_L1I + STALL_FRONTEND_MEM)
    unit: '%'
    description: Share of those that also missed the L2
    parent: frontend_mem_cache_bound
    threshold: self > 20
    range: [0, 100]
    sample: [STALL_FRONTEND_MEM]
    advice: Shrink the hot code, or bring it together with profile-guided layout.
  - name: frontend_mem_tlb_bound
    expr: 100 * STALL_FRONTEND_TLB / STALL_FRONTEND_MEMBOUND
    unit: '%'
    description: Share of those waiting for a TLB miss
    parent: frontend_mem_bound
    threshold: self > 20
    range: [0, 100]
    sample: [STALL_FRONTEND_TLB]
    advice: Put the code on huge pages, or bring hot functions together.
  - name: backend_core_bound
    expr: 100 * STALL_BACKEND_CPUBOUND / STALL_BACKEND
    unit: '%'
    description: Share of back-end stalls that are not for memory
    parent: Backend_Bound
    threshold: self > 20
    range: [0, 100]
    sample: [STALL_BACKEND_CPUBOUND]
    advice: Unroll or interleave independent work, so that results are not needed at once.
  - name: backend_core_rename_bound
    expr: 100 * STALL_BACKEND_RENAME / STALL_BACKEND_CPUBOUND
    unit: '%'
    description: Share of those waiting for a rename register
    parent: backend_core_bound
    threshold: self > 20
    range: [0, 100]
    sample: [STALL_BACKEND_RENAME]
    advice: Unroll or interleave independent work, so that results are not needed at once.
  - name: backend_mem_bound
    expr: 100 * STALL_BACKEND_MEMBOUND / STALL_BACKEND
    unit: '%'
    description: Share of back-end stalls that wait for memory
    parent: Backend_Bound
    threshold: self > 20
    range: [0, 100]
    sample: [STALL_BACKEND_MEMBOUND]
    advice: Block loops to fit the cache, make accesses sequential, or prefetch.
  - name: backend_mem_cache_bound
    expr: 100 * (STALL_BACKEND_L1D + STALL_BACKEND_MEM) / STALL_BACKEND_MEMBOUND
    unit: '%'
    description: Share of those waiting for a cache miss
    parent: backend_mem_bound
    threshold: self > 20
    range: [0, 100]
    advice: Block loops to fit the cache, make accesses sequential, or prefetch.
  - name: backend_cache_l1d_bound
    expr: 100 * STALL_BACKEND_L1D / (STALL_BACKEND_L1D + STALL_BACKEND_MEM)
    unit: '%'
    description: Share of those that the L2 served
    parent: backend_mem_cache_bound
    threshold: self > 20
    range: [0, 100]
    sample: [STALL_BACKEND_L1D]
    advice: Block loops to fit the cache, make accesses sequential, or prefetch.
  - name: backend_cache_l2d_bound
    expr: 100 * STALL_BACKEND_MEM / (STALL_BACKEND_L1D + STALL_BACKEND_MEM)
    unit: '%'
    description: Share of those that also missed the L2
    parent: backend_mem_cache_bound
    threshold: self > 20
    range: [0, 100]
    sample: [STALL_BACKEND_MEM]
    advice: Block loops to fit the cache, make accesses sequential, or prefetch.
  - name: backend_mem_tlb_bound
    expr: 100 * STALL_BACKEND_TLB / STALL_BACKEND_MEMBOUND
    unit: '%'
    description: Share of those waiting for a TLB miss
    parent: backend_mem_bound
    threshold: self > 20
    range: [0, 100]
    sample: [STALL_BACKEND_TLB]
    advice: Use huge pages, or touch fewer pages at a time.
  - name: backend_mem_store_bound
    expr: 100 * STALL_BACKEND_ST / STALL_BACKEND_MEMBOUND
    unit: '%'
    description: Share of those waiting for a store
    parent: backend_mem_bound
    threshold: self > 20
    range: [0, 100]
    sample: [STALL_BACKEND_ST]
    advice: Write less, write whole lines in order, and keep threads off each other's lines.
  - name: backend_busy_bound
    expr: 100 * STALL_BACKEND_BUSY / STALL_BACKEND
    unit: '%'
    description: Share of back-end stalls with a full issue queue
    groups: [cycle_accounting]
    range: [0, 100]
