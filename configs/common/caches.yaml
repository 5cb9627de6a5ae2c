# The kernel chooses these events for each CPU, and some CPUs lack some of them.
metrics:
  - name: Cache_Miss_Ratio
    expr: '`cache-misses` / `cache-references`'
    description: Misses per access to the last-level cache (on AMD, level 2)
    groups: [generic]
    range: [0, 1]
    sample: [cache-misses]
  - name: L1D_Cache_MPKI
    expr: 1000 * `L1-dcache-load-misses` / instructions
    unit: MPKI
    description: Level 1 data cache misses per 1,000 instructions
    groups: [generic, cache, mpki]
    sample: [L1-dcache-load-misses]
  - name: L1I_Cache_MPKI
    expr: 1000 * `L1-icache-load-misses` / instructions
    unit: MPKI
    description: Instruction cache misses per 1,000 instructions
    groups: [generic, cache, mpki]
    sample: [L1-icache-load-misses]
  - name: DTLB_MPKI
    expr: 1000 * `dTLB-load-misses` / instructions
    unit: MPKI
    description: Data TLB misses per 1,000 instructions
    groups: [generic, tlb, mpki]
    sample: [dTLB-load-misses]
  - name: ITLB_MPKI
    expr: 1000 * `iTLB-load-misses` / instructions
    unit: MPKI
    description: Instruction TLB misses per 1,000 instructions
    groups: [generic, tlb, mpki]
    sample: [iTLB-load-misses]
