# The PMU metrics of AWS's APerf for Graviton, under its names: pmux stat -c arm64/aperf
source: aperf
events:
  - {name: CODE_SPARSITY, encoding: event=0x11c, description: Measures how thinly hot code is spread over memory}
metrics:
  - name: ipc
    expr: INST_RETIRED / CPU_CYCLES
    description: Instructions per cycle
  - name: stall-frontend-pkc
    expr: 1000 * STALL_FRONTEND / CPU_CYCLES
    unit: PKC
    description: Front-end stall cycles per 1,000 cycles
  - name: stall-backend-pkc
    expr: 1000 * STALL_BACKEND / CPU_CYCLES
    unit: PKC
    description: Back-end stall cycles per 1,000 cycles
  - name: branch-mpki
    expr: 1000 * BR_MIS_PRED / INST_RETIRED
    unit: MPKI
    description: Mispredicted branches, also on a wrong path, per 1,000 instructions
  - name: code-sparsity
    expr: 1000 * CODE_SPARSITY / INST_RETIRED
    unit: PKI
    description: Code sparsity events per 1,000 instructions
  - name: inst-l1-mpki
    expr: 1000 * L1I_CACHE_REFILL / INST_RETIRED
    unit: MPKI
    description: L1 instruction cache misses per 1,000 instructions
  - name: inst-tlb-mpki
    expr: 1000 * L1I_TLB_REFILL / INST_RETIRED
    unit: MPKI
    description: L1 instruction TLB misses per 1,000 instructions
  - name: inst-tlb-tw-pki
    expr: 1000 * ITLB_WALK / INST_RETIRED
    unit: PKI
    description: Page table walks for instructions per 1,000 instructions
  - name: data-l1-mpki
    expr: 1000 * L1D_CACHE_REFILL / INST_RETIRED
    unit: MPKI
    description: L1 data cache misses per 1,000 instructions
  - name: data-tlb-mpki
    expr: 1000 * L1D_TLB_REFILL / INST_RETIRED
    unit: MPKI
    description: L1 data TLB misses per 1,000 instructions
  - name: data-tlb-tw-pki
    expr: 1000 * DTLB_WALK / INST_RETIRED
    unit: PKI
    description: Page table walks for data per 1,000 instructions
  - name: l2-mpki
    expr: 1000 * L2D_CACHE_REFILL / INST_RETIRED
    unit: MPKI
    description: L2 cache misses per 1,000 instructions
  - name: l3-mpki
    expr: 1000 * LL_CACHE_MISS_RD / INST_RETIRED
    unit: MPKI
    description: Last-level read misses per 1,000 instructions
  - name: strex-spec-pki
    expr: 1000 * STREX_SPEC / INST_RETIRED
    unit: PKI
    description: Exclusive stores per 1,000 instructions
