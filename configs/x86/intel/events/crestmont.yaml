# What changed in Crestmont.
events:
  - name: TOPDOWN_RETIRING.ALL_P
    aliases: [TOPDOWN_RETIRING.ALL]
    encoding: event=0x72
    description: Slots whose operation retired
  - name: MEM_LOAD_UOPS_RETIRED.L1_MISS
    encoding: event=0xd1,umask=0x40
    description: Retired loads that missed the level 1 cache
  - name: MEM_LOAD_UOPS_RETIRED.L2_MISS
    encoding: event=0xd1,umask=0x80
    description: Retired loads that missed the level 2 cache
  - name: FP_FLOPS_RETIRED.ALL
    encoding: event=0xc8,umask=0x3
    description: Floating-point operations
