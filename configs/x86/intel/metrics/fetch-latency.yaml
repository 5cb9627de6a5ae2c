# Level 3 below the P-cores' Fetch_Latency.
metrics:
  - name: ICache_Misses
    aliases: [tma_icache_misses]
    expr: 100 * icache_miss_cycles / CPU_CLK_UNHALTED.THREAD
    unit: '%'
    description: Cycles in which fetch waited on an instruction cache miss
    parent: Fetch_Latency
    threshold: 5
    range: [0, 100]
    domain: cycles
    sample: [FRONTEND_RETIRED.L1I_MISS]
    advice: Move cold paths out of hot functions, inline and unroll less, and link hot functions
      next to each other.
  - name: ITLB_Misses
    aliases: [tma_itlb_misses]
    expr: 100 * itlb_miss_cycles / CPU_CLK_UNHALTED.THREAD
    unit: '%'
    description: Cycles in which fetch waited on an instruction TLB miss
    parent: Fetch_Latency
    threshold: 5
    range: [0, 100]
    domain: cycles
    sample: [FRONTEND_RETIRED.ITLB_MISS]
    advice: Put the code on 2 MB pages, and link statically so that hot code shares pages.
  - name: Branch_Resteers
    aliases: [tma_branch_resteers]
    expr: 100 * resteer_cycles / CPU_CLK_UNHALTED.THREAD
    unit: '%'
    description: Cycles in which fetch was being pointed at the right path
    parent: Fetch_Latency
    threshold: 5
    range: [0, 100]
    domain: cycles
    sample: [BR_MISP_RETIRED.ALL_BRANCHES]
    advice: If Bad_Speculation is high too, fix the mispredictions. If not, there are more taken
      branches than the predictor holds, so lay the code out to fall through.
  - name: MS_Switches
    aliases: [tma_ms_switches]
    expr: 100 * microcode_switch_cycles / CPU_CLK_UNHALTED.THREAD
    unit: '%'
    description: Cycles lost in switching to microcode
    parent: Fetch_Latency
    threshold: 5
    range: [0, 100]
    domain: cycles
    sample: [IDQ.MS_SWITCHES]
    advice: Look for short rep movs, cpuid and denormal numbers in hot loops.
