# Caches and TLBs. A _ratio is a fraction, as Arm gives it; a _rate is in percent.
metrics:
  - name: l1i_cache_mpki
    expr: 1000 * L1I_CACHE_REFILL / INST_RETIRED
    unit: MPKI
    description: L1 instruction cache misses per 1,000 instructions
    groups: [mpki, cache, l1i_cache_effectiveness]
    sample: [L1I_CACHE_REFILL]
  - name: l1i_cache_miss_ratio
    expr: L1I_CACHE_REFILL / L1I_CACHE
    description: L1 instruction cache misses per access
    groups: [miss_ratio, cache, l1i_cache_effectiveness]
    range: [0, 1]
    sample: [L1I_CACHE_REFILL]
  - name: l1i_cache_miss_rate
    expr: 100 * l1i_cache_miss_ratio
    unit: '%'
    description: L1 instruction cache misses per access, in percent
    groups: [miss_rate]
    range: [0, 100]
  - name: l1d_cache_mpki
    expr: 1000 * L1D_CACHE_REFILL / INST_RETIRED
    unit: MPKI
    description: L1 data cache misses per 1,000 instructions
    groups: [mpki, cache, l1d_cache_effectiveness]
    sample: [L1D_CACHE_REFILL]
  - name: l1d_cache_miss_ratio
    expr: L1D_CACHE_REFILL / L1D_CACHE
    description: L1 data cache misses per access
    groups: [miss_ratio, cache, l1d_cache_effectiveness]
    range: [0, 1]
    sample: [L1D_CACHE_REFILL]
  - name: l1d_cache_miss_rate
    expr: 100 * l1d_cache_miss_ratio
    unit: '%'
    description: L1 data cache misses per access, in percent
    groups: [miss_rate]
    range: [0, 100]
  - name: l2_cache_mpki
    expr: 1000 * L2D_CACHE_REFILL / INST_RETIRED
    unit: MPKI
    description: L2 cache misses per 1,000 instructions
    groups: [mpki, cache, l2_cache_effectiveness]
    sample: [L2D_CACHE_REFILL]
    aliases: [l2d_cache_mpki]
  - name: l2_cache_miss_ratio
    expr: L2D_CACHE_REFILL / L2D_CACHE
    description: L2 cache misses per access
    groups: [miss_ratio, cache, l2_cache_effectiveness]
    range: [0, 1]
    sample: [L2D_CACHE_REFILL]
  - name: l2d_cache_miss_rate
    expr: 100 * l2_cache_miss_ratio
    unit: '%'
    description: L2 cache misses per access, in percent
    groups: [miss_rate]
    range: [0, 100]
  - name: l3d_cache_mpki
    expr: 1000 * L3D_CACHE_REFILL / INST_RETIRED
    unit: MPKI
    description: L3 cache misses per 1,000 instructions
    groups: [mpki, cache, l3d_cache_effectiveness]
    sample: [L3D_CACHE_REFILL]
  - name: l3d_cache_miss_ratio
    expr: L3D_CACHE_REFILL / L3D_CACHE
    description: L3 cache misses per access
    groups: [miss_ratio, cache, l3d_cache_effectiveness]
    range: [0, 1]
    sample: [L3D_CACHE_REFILL]
  - name: l3d_cache_miss_rate
    expr: 100 * l3d_cache_miss_ratio
    unit: '%'
    description: L3 cache misses per access, in percent
    groups: [miss_rate]
    range: [0, 100]
  - name: ll_cache_read_mpki
    expr: 1000 * LL_CACHE_MISS_RD / INST_RETIRED
    unit: MPKI
    description: Last-level read misses per 1,000 instructions
    groups: [mpki, cache, ll_cache_effectiveness]
    sample: [LL_CACHE_MISS_RD]
  - name: ll_cache_read_miss_ratio
    expr: LL_CACHE_MISS_RD / LL_CACHE_RD
    description: Last-level misses per read
    groups: [miss_ratio, cache, ll_cache_effectiveness]
    range: [0, 1]
    sample: [LL_CACHE_MISS_RD]
  - name: ll_cache_read_miss_rate
    expr: 100 * ll_cache_read_miss_ratio
    unit: '%'
    description: Last-level misses per read, in percent
    groups: [miss_rate]
    range: [0, 100]
  - name: ll_cache_read_hit_ratio
    expr: 1 - ll_cache_read_miss_ratio
    description: Last-level hits per read
    groups: [cache, ll_cache_effectiveness]
    range: [0, 1]
  - name: l1i_tlb_mpki
    expr: 1000 * L1I_TLB_REFILL / INST_RETIRED
    unit: MPKI
    description: L1 instruction TLB misses per 1,000 instructions
    groups: [mpki, tlb, itlb_effectiveness]
    sample: [L1I_TLB_REFILL]
  - name: l1i_tlb_miss_ratio
    expr: L1I_TLB_REFILL / L1I_TLB
    description: L1 instruction TLB misses per look-up
    groups: [miss_ratio, tlb, itlb_effectiveness]
    range: [0, 1]
    sample: [L1I_TLB_REFILL]
  - name: l1i_tlb_miss_rate
    expr: 100 * l1i_tlb_miss_ratio
    unit: '%'
    description: L1 instruction TLB misses per look-up, in percent
    groups: [miss_rate]
    range: [0, 100]
  - name: itlb_mpki
    expr: 1000 * ITLB_WALK / INST_RETIRED
    unit: MPKI
    description: Page table walks for instructions per 1,000 instructions
    groups: [mpki, tlb, itlb_effectiveness]
    sample: [ITLB_WALK]
  - name: itlb_walk_ratio
    expr: ITLB_WALK / L1I_TLB
    description: Page table walks per L1 instruction TLB look-up
    groups: [miss_ratio, tlb, itlb_effectiveness]
    range: [0, 1]
    sample: [ITLB_WALK]
  - name: itlb_walk_rate
    expr: 100 * itlb_walk_ratio
    unit: '%'
    description: Page table walks per L1 instruction TLB look-up, in percent
    groups: [miss_rate]
    range: [0, 100]
  - name: l1d_tlb_mpki
    expr: 1000 * L1D_TLB_REFILL / INST_RETIRED
    unit: MPKI
    description: L1 data TLB misses per 1,000 instructions
    groups: [mpki, tlb, dtlb_effectiveness]
    sample: [L1D_TLB_REFILL]
  - name: l1d_tlb_miss_ratio
    expr: L1D_TLB_REFILL / L1D_TLB
    description: L1 data TLB misses per look-up
    groups: [miss_ratio, tlb, dtlb_effectiveness]
    range: [0, 1]
    sample: [L1D_TLB_REFILL]
  - name: l1d_tlb_miss_rate
    expr: 100 * l1d_tlb_miss_ratio
    unit: '%'
    description: L1 data TLB misses per look-up, in percent
    groups: [miss_rate]
    range: [0, 100]
  - name: dtlb_mpki
    expr: 1000 * DTLB_WALK / INST_RETIRED
    unit: MPKI
    description: Page table walks for data per 1,000 instructions
    groups: [mpki, tlb, dtlb_effectiveness]
    sample: [DTLB_WALK]
  - name: dtlb_walk_ratio
    expr: DTLB_WALK / L1D_TLB
    description: Page table walks per L1 data TLB look-up
    groups: [miss_ratio, tlb, dtlb_effectiveness]
    range: [0, 1]
    sample: [DTLB_WALK]
  - name: dtlb_walk_rate
    expr: 100 * dtlb_walk_ratio
    unit: '%'
    description: Page table walks per L1 data TLB look-up, in percent
    groups: [miss_rate]
    range: [0, 100]
  - name: l2_tlb_mpki
    expr: 1000 * L2D_TLB_REFILL / INST_RETIRED
    unit: MPKI
    description: L2 TLB misses per 1,000 instructions
    groups: [mpki, tlb, itlb_effectiveness, dtlb_effectiveness]
    sample: [L2D_TLB_REFILL]
  - name: l2_tlb_miss_ratio
    expr: L2D_TLB_REFILL / L2D_TLB
    description: L2 TLB misses per look-up
    groups: [miss_ratio, tlb, itlb_effectiveness, dtlb_effectiveness]
    range: [0, 1]
    sample: [L2D_TLB_REFILL]
  - name: l2_tlb_miss_rate
    expr: 100 * l2_tlb_miss_ratio
    unit: '%'
    description: L2 TLB misses per look-up, in percent
    groups: [miss_rate]
    range: [0, 100]
