# Events from Golden Cove on. The files of later cores replace a few.
events:
  - name: TOPDOWN.BR_MISPREDICT_SLOTS
    encoding: event=0xa4,umask=0x8
    description: Slots lost to mispredicted branches
    attributes: {counters: 0}
  - name: TOPDOWN.MEMORY_BOUND_SLOTS
    encoding: event=0xa4,umask=0x10
    description: Slots spent waiting for memory
    attributes: {counters: 3}
  - name: IDQ_UOPS_NOT_DELIVERED.CYCLES_0_UOPS_DELIV.CORE
    aliases: [IDQ_BUBBLES.CYCLES_0_UOPS_DELIV.CORE]
    encoding: event=0x9c,umask=0x1,cmask=6
    description: Cycles in which it left every slot empty
  - name: UOPS_ISSUED.ANY
    encoding: event=0xae,umask=0x1
    description: Operations issued, on right and wrong paths
  - name: UOPS_RETIRED.HEAVY
    encoding: event=0xc2,umask=0x1
    description: Retired operations of instructions that need several
  - name: UOPS_RETIRED.MS
    encoding: event=0xc2,umask=0x4,frontend=0x8
    description: Retired operations of microcode
    attributes: {alone: true}
  - name: INT_MISC.UOP_DROPPING
    encoding: event=0xad,umask=0x10
    description: Empty slots for which the front end is not to blame
  - name: INT_MISC.CLEAR_RESTEER_CYCLES
    encoding: event=0xad,umask=0x80
    description: Cycles from a flush until the right path arrives
  - name: INT_MISC.UNKNOWN_BRANCH_CYCLES
    encoding: event=0xad,umask=0x40,frontend=0x7
    description: Cycles lost to branches that the predictor had not seen
    attributes: {alone: true}
  - name: IDQ.MS_SWITCHES
    encoding: event=0x79,umask=0x20,edge=1,cmask=1
    description: Switches to the microcode sequencer
    attributes: {counters: 0-3}
  - name: IDQ.MS_UOPS
    encoding: event=0x79,umask=0x20
    description: Operations from the microcode sequencer
    attributes: {counters: 0-3}
  - name: ITLB_MISSES.WALK_COMPLETED
    encoding: event=0x11,umask=0xe
    description: Page walks for instructions
    attributes: {counters: 0-3}
  - name: DTLB_LOAD_MISSES.WALK_COMPLETED
    encoding: event=0x12,umask=0xe
    description: Page walks for loads
    attributes: {counters: 0-3}
  - name: DTLB_STORE_MISSES.WALK_COMPLETED
    encoding: event=0x13,umask=0xe
    description: Page walks for stores
    attributes: {counters: 0-3}
  - name: FRONTEND_RETIRED.LATENCY_GE_4
    encoding: event=0xc6,umask=0x1,frontend=0x600406
    description: Instructions that fetch kept waiting for 4 cycles or more
    attributes: {alone: true}
  - name: FRONTEND_RETIRED.LATENCY_GE_16
    encoding: event=0xc6,umask=0x1,frontend=0x601006
    description: Instructions that fetch kept waiting for 16 cycles or more
    attributes: {alone: true}
  - name: FRONTEND_RETIRED.DSB_MISS
    encoding: event=0xc6,umask=0x1,frontend=0x11
    description: Instructions that stalled on a miss in the operation cache
    attributes: {alone: true}
  - name: FRONTEND_RETIRED.L1I_MISS
    encoding: event=0xc6,umask=0x1,frontend=0x12
    description: Instructions that missed the instruction cache
    attributes: {alone: true}
  - name: FRONTEND_RETIRED.ITLB_MISS
    encoding: event=0xc6,umask=0x1,frontend=0x14
    description: Instructions that missed the instruction TLB
    attributes: {alone: true}
