# Events of every E-core from Tremont on. The files of later cores replace a few.
events:
  - name: CPU_CLK_UNHALTED.CORE
    aliases: [CPU_CLK_UNHALTED.CORE_P]
    encoding: event=0x3c
    description: Cycles in which the core ran
  - name: TOPDOWN_FE_BOUND.ALL_P
    aliases: [TOPDOWN_FE_BOUND.ALL]
    encoding: event=0x71
    description: Slots that the front end left empty
  - name: TOPDOWN_BAD_SPECULATION.ALL_P
    aliases: [TOPDOWN_BAD_SPECULATION.ALL]
    encoding: event=0x73
    description: Slots lost to a wrong guess
  - name: TOPDOWN_BE_BOUND.ALL_P
    aliases: [TOPDOWN_BE_BOUND.ALL]
    encoding: event=0x74
    description: Slots that the back end could not take
  - name: TOPDOWN_RETIRING.ALL_P
    aliases: [TOPDOWN_RETIRING.ALL]
    encoding: event=0xc2
    description: Slots whose operation retired
  - name: ICACHE.MISSES
    encoding: event=0x80,umask=0x2
    description: Fetches that missed the instruction cache
  - name: MEM_UOPS_RETIRED.ALL_LOADS
    encoding: event=0xd0,umask=0x81
    description: Loads retired
  - name: MEM_LOAD_UOPS_RETIRED.L1_MISS
    encoding: event=0xd1,umask=0x8
    description: Retired loads that missed the level 1 cache
  - name: MEM_LOAD_UOPS_RETIRED.L2_MISS
    encoding: event=0xd1,umask=0x10
    description: Retired loads that missed the level 2 cache
  - name: ITLB_MISSES.WALK_COMPLETED
    encoding: event=0x85,umask=0xe
    description: Page walks for instructions
  - name: DTLB_LOAD_MISSES.WALK_COMPLETED
    encoding: event=0x8,umask=0xe
    description: Page walks for loads
  - name: DTLB_STORE_MISSES.WALK_COMPLETED
    encoding: event=0x49,umask=0xe
    description: Page walks for stores
