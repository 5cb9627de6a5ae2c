# Events of Haswell and Broadwell.
events:
  - name: INST_RETIRED.PREC_DIST
    encoding: event=0xc0,umask=0x1
    description: Instructions retired, with samples spread evenly over them
    attributes: {counters: 1}
  - name: CPU_CLK_UNHALTED.THREAD_ANY
    aliases: [CPU_CLK_UNHALTED.THREAD_P_ANY]
    encoding: event=0x3c,any=1
    description: Cycles in which either thread of the core ran
  - name: CPU_CLK_UNHALTED.REF_XCLK
    aliases: [CPU_CLK_THREAD_UNHALTED.REF_XCLK]
    encoding: event=0x3c,umask=0x1
    description: Crystal ticks in which this thread ran
  - name: CPU_CLK_UNHALTED.ONE_THREAD_ACTIVE
    aliases: [CPU_CLK_THREAD_UNHALTED.ONE_THREAD_ACTIVE]
    encoding: event=0x3c,umask=0x2
    description: Crystal ticks in which it had the core to itself
  - name: IDQ_UOPS_NOT_DELIVERED.CORE
    encoding: event=0x9c,umask=0x1
    description: Slots that the front end left empty
    attributes: {counters: 0-3}
  - name: IDQ_UOPS_NOT_DELIVERED.CYCLES_0_UOPS_DELIV.CORE
    encoding: event=0x9c,umask=0x1,cmask=4
    description: Cycles in which it left every slot empty
    attributes: {counters: 0-3}
  - name: UOPS_ISSUED.ANY
    encoding: event=0xe,umask=0x1
    description: Operations issued, on right and wrong paths
  - name: UOPS_RETIRED.RETIRE_SLOTS
    encoding: event=0xc2,umask=0x2
    description: Slots whose operation retired
  - name: UOPS_EXECUTED.CORE
    encoding: event=0xb1,umask=0x2
    description: Operations executed by either thread of the core
  - name: INT_MISC.RECOVERY_CYCLES
    encoding: event=0xd,umask=0x3,cmask=1
    description: Cycles of recovery from a flush
  - name: INT_MISC.RECOVERY_CYCLES_ANY
    encoding: event=0xd,umask=0x3,any=1,cmask=1
    description: Cycles in which either thread was recovering from a flush
  - name: MACHINE_CLEARS.COUNT
    encoding: event=0xc3,umask=0x1,edge=1,cmask=1
    description: Flushes for a cause other than a branch
  - name: BACLEARS.ANY
    encoding: event=0xe6,umask=0x1f
    description: Branches that only the decoders noticed
  - name: CYCLE_ACTIVITY.CYCLES_NO_EXECUTE
    aliases: [CYCLE_ACTIVITY.STALLS_TOTAL]
    encoding: event=0xa3,umask=0x4,cmask=4
    description: Cycles in which nothing executed
    attributes: {counters: 0-3}
  - name: CYCLE_ACTIVITY.STALLS_LDM_PENDING
    aliases: [CYCLE_ACTIVITY.STALLS_MEM_ANY]
    encoding: event=0xa3,umask=0x6,cmask=6
    description: Cycles in which nothing executed and a load was pending
    attributes: {counters: 0-3}
  - name: RESOURCE_STALLS.SB
    encoding: event=0xa2,umask=0x8
    description: Cycles with a full store buffer
  - name: RS_EVENTS.EMPTY_CYCLES
    encoding: event=0x5e,umask=0x1
    description: Cycles in which the scheduler held nothing
  - name: IDQ.MS_SWITCHES
    encoding: event=0x79,umask=0x30,edge=1,cmask=1
    description: Switches to the microcode sequencer
  - name: IDQ.MS_UOPS
    encoding: event=0x79,umask=0x30
    description: Operations from the microcode sequencer
  - name: ICACHE.IFDATA_STALL
    encoding: event=0x80,umask=0x4
    description: Cycles in which fetch waited on an instruction cache miss
  - name: L2_RQSTS.ALL_CODE_RD
    encoding: event=0x24,umask=0xe4
    description: Fetches that went to the level 2 cache
  - name: ITLB_MISSES.STLB_HIT
    encoding: event=0x85,umask=0x60
    description: Fetches that the second TLB served
  - name: ITLB_MISSES.WALK_DURATION
    encoding: event=0x85,umask=0x10
    description: Cycles of page walks for instructions
  - name: ITLB_MISSES.WALK_COMPLETED
    encoding: event=0x85,umask=0xe
    description: Page walks for instructions
  - name: DTLB_LOAD_MISSES.WALK_COMPLETED
    encoding: event=0x8,umask=0xe
    description: Page walks for loads
  - name: DTLB_STORE_MISSES.WALK_COMPLETED
    encoding: event=0x49,umask=0xe
    description: Page walks for stores
  - name: MEM_UOPS_RETIRED.ALL_LOADS
    aliases: [MEM_INST_RETIRED.ALL_LOADS]
    encoding: event=0xd0,umask=0x81
    description: Loads retired
    attributes: {counters: 0-3}
  - name: MEM_LOAD_UOPS_RETIRED.L1_MISS
    aliases: [MEM_LOAD_RETIRED.L1_MISS]
    encoding: event=0xd1,umask=0x8
    description: Retired loads that missed the level 1 cache
    attributes: {counters: 0-3}
  - name: MEM_LOAD_UOPS_RETIRED.L2_MISS
    aliases: [MEM_LOAD_RETIRED.L2_MISS]
    encoding: event=0xd1,umask=0x10
    description: Retired loads that missed the level 2 cache
    attributes: {counters: 0-3}
  - name: MEM_LOAD_UOPS_RETIRED.L3_MISS
    aliases: [MEM_LOAD_RETIRED.L3_MISS]
    encoding: event=0xd1,umask=0x20
    description: Retired loads that missed the level 3 cache
    attributes: {counters: 0-3}
