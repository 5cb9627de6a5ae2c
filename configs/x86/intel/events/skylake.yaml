# Events of Skylake and its successors up to Comet Lake and Cooper Lake.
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
    encoding: event=0x3c,umask=0x1
    description: Crystal ticks in which this thread ran
  - name: CPU_CLK_UNHALTED.ONE_THREAD_ACTIVE
    encoding: event=0x3c,umask=0x2
    description: Crystal ticks in which it had the core to itself
  - name: INT_MISC.RECOVERY_CYCLES_ANY
    encoding: event=0xd,umask=0x1,any=1
    description: Cycles in which either thread was recovering from a flush
  - name: UOPS_RETIRED.RETIRE_SLOTS
    encoding: event=0xc2,umask=0x2
    description: Slots whose operation retired
  - name: UOPS_RETIRED.MACRO_FUSED
    encoding: event=0xc2,umask=0x4
    description: Pairs of instructions that retired as one operation
  - name: IDQ_UOPS_NOT_DELIVERED.CYCLES_0_UOPS_DELIV.CORE
    aliases: [IDQ_BUBBLES.CYCLES_0_UOPS_DELIV.CORE]
    encoding: event=0x9c,umask=0x1,cmask=4
    description: Cycles in which it left every slot empty
  - name: EXE_ACTIVITY.BOUND_ON_STORES
    encoding: event=0xa6,umask=0x40
    description: Cycles with a full store buffer and no pending load
  - name: FRONTEND_RETIRED.LATENCY_GE_4
    encoding: event=0xc6,umask=0x1,frontend=0x400406
    description: Instructions that fetch kept waiting for 4 cycles or more
    attributes: {counters: 0-3, alone: true}
  - name: FRONTEND_RETIRED.LATENCY_GE_16
    encoding: event=0xc6,umask=0x1,frontend=0x401006
    description: Instructions that fetch kept waiting for 16 cycles or more
    attributes: {counters: 0-3, alone: true}
