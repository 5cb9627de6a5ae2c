# Events of Ice Lake, Tiger Lake and Rocket Lake.
events:
  - name: INT_MISC.UOP_DROPPING
    encoding: event=0xd,umask=0x10
    description: Empty slots for which the front end is not to blame
  - name: IDQ.MITE_UOPS
    encoding: event=0x79,umask=0x4
    description: Operations from the legacy decoders
    attributes: {counters: 0-3}
  - name: UOPS_DECODED.DEC0
    encoding: event=0x56,umask=0x1
    description: Operations that only the first decoder can produce
    attributes: {counters: 0-3}
  - name: IDQ_UOPS_NOT_DELIVERED.CYCLES_0_UOPS_DELIV.CORE
    aliases: [IDQ_BUBBLES.CYCLES_0_UOPS_DELIV.CORE]
    encoding: event=0x9c,umask=0x1,cmask=5
    description: Cycles in which it left every slot empty
  - name: EXE_ACTIVITY.BOUND_ON_STORES
    encoding: event=0xa6,umask=0x40,cmask=2
    description: Cycles with a full store buffer and no pending load
  - name: FRONTEND_RETIRED.LATENCY_GE_4
    encoding: event=0xc6,umask=0x1,frontend=0x500406
    description: Instructions that fetch kept waiting for 4 cycles or more
    attributes: {alone: true}
  - name: FRONTEND_RETIRED.LATENCY_GE_16
    encoding: event=0xc6,umask=0x1,frontend=0x501006
    description: Instructions that fetch kept waiting for 16 cycles or more
    attributes: {alone: true}
