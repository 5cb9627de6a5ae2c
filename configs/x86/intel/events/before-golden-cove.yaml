# Events that Skylake and Ice Lake encode alike.
events:
  - name: UOPS_ISSUED.ANY
    encoding: event=0xe,umask=0x1
    description: Operations issued, on right and wrong paths
  - name: INT_MISC.RECOVERY_CYCLES
    encoding: event=0xd,umask=0x1
    description: Cycles of recovery from a flush
  - name: INT_MISC.CLEARS_COUNT
    encoding: event=0xd,umask=0x1,edge=1,cmask=1
    description: Pipeline flushes
  - name: INT_MISC.CLEAR_RESTEER_CYCLES
    encoding: event=0xd,umask=0x80
    description: Cycles from a flush until the right path arrives
  - name: BACLEARS.ANY
    encoding: event=0xe6,umask=0x1
    description: Branches that only the decoders noticed
    attributes: {counters: 0-3, counters_smt_off: 0-7}
  - name: IDQ.MS_SWITCHES
    encoding: event=0x79,umask=0x30,edge=1,cmask=1
    description: Switches to the microcode sequencer
    attributes: {counters: 0-3, counters_smt_off: 0-7}
  - name: IDQ.MS_UOPS
    encoding: event=0x79,umask=0x30
    description: Operations from the microcode sequencer
    attributes: {counters: 0-3, counters_smt_off: 0-7}
  - name: EXE_ACTIVITY.1_PORTS_UTIL
    encoding: event=0xa6,umask=0x2
    description: Cycles in which one operation executed
  - name: EXE_ACTIVITY.2_PORTS_UTIL
    encoding: event=0xa6,umask=0x4
    description: Cycles in which two operations executed
  - name: CYCLE_ACTIVITY.STALLS_MEM_ANY
    encoding: event=0xa3,umask=0x14,cmask=20
    description: Cycles in which nothing executed and a load was pending
    attributes: {counters: 0-3}
  - name: ITLB_MISSES.WALK_COMPLETED
    encoding: event=0x85,umask=0xe
    description: Page walks for instructions
    attributes: {counters: 0-3, counters_smt_off: 0-7}
  - name: DTLB_LOAD_MISSES.WALK_COMPLETED
    encoding: event=0x8,umask=0xe
    description: Page walks for loads
    attributes: {counters: 0-3, counters_smt_off: 0-7}
  - name: DTLB_STORE_MISSES.WALK_COMPLETED
    encoding: event=0x49,umask=0xe
    description: Page walks for stores
    attributes: {counters: 0-3, counters_smt_off: 0-7}
  - name: FRONTEND_RETIRED.DSB_MISS
    encoding: event=0xc6,umask=0x1,frontend=0x11
    description: Instructions that stalled on a miss in the operation cache
    attributes: {counters: 0-3, alone: true}
  - name: FRONTEND_RETIRED.L1I_MISS
    encoding: event=0xc6,umask=0x1,frontend=0x12
    description: Instructions that missed the instruction cache
    attributes: {counters: 0-3, alone: true}
  - name: FRONTEND_RETIRED.ITLB_MISS
    encoding: event=0xc6,umask=0x1,frontend=0x14
    description: Instructions that missed the instruction TLB
    attributes: {counters: 0-3, alone: true}
