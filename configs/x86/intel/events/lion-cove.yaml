# What changed in Lion Cove.
events:
  - name: TOPDOWN.MEMORY_BOUND_SLOTS
    encoding: event=0xa4,umask=0x10
    description: Slots spent waiting for memory
    attributes: {counters: 3}
  - name: IDQ_UOPS_NOT_DELIVERED.CYCLES_0_UOPS_DELIV.CORE
    aliases: [IDQ_BUBBLES.CYCLES_0_UOPS_DELIV.CORE]
    encoding: event=0x9c,umask=0x1,cmask=8
    description: Cycles in which it left every slot empty
