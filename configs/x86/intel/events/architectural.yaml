# Events of every Intel core.
events:
  - name: INST_RETIRED.ANY
    aliases: [INST_RETIRED.ANY_P]
    encoding: event=0xc0
    description: Instructions retired
  - name: CPU_CLK_UNHALTED.THREAD
    aliases: [CPU_CLK_UNHALTED.THREAD_P]
    encoding: event=0x3c
    description: Cycles in which this thread ran
  - name: CPU_CLK_UNHALTED.REF_TSC
    encoding: event=0x0,umask=0x3
    description: Running time in ticks of the time stamp counter
    attributes: {counters: fixed2}
  - name: BR_INST_RETIRED.ALL_BRANCHES
    encoding: event=0xc4
    description: Branches retired
  - name: BR_MISP_RETIRED.ALL_BRANCHES
    encoding: event=0xc5
    description: Mispredicted branches retired
  - name: LONGEST_LAT_CACHE.REFERENCE
    encoding: event=0x2e,umask=0x4f
    description: Requests to the last-level cache
  - name: LONGEST_LAT_CACHE.MISS
    encoding: event=0x2e,umask=0x41
    description: Requests that missed the last-level cache
