# Why the A64FX committed nothing in a cycle.
events:
  - {name: LD_COMP_WAIT_L2_MISS, encoding: event=0x180,
     description: Cycles in which the oldest operation waited for memory}
  - {name: LD_COMP_WAIT_L1_MISS, encoding: event=0x182,
     description: Cycles in which it waited for the level 2 cache}
  - {name: LD_COMP_WAIT, encoding: event=0x184,
     description: Cycles in which it waited for any cache or for memory}
  - {name: EU_COMP_WAIT, encoding: event=0x189,
     description: Cycles in which it was unfinished arithmetic}
  - {name: FL_COMP_WAIT, encoding: event=0x18a,
     description: Cycles in which it was unfinished floating-point or vector arithmetic}
  - {name: BR_COMP_WAIT, encoding: event=0x18b,
     description: Cycles in which it was an unfinished branch}
  - {name: ROB_EMPTY, encoding: event=0x18c,
     description: Cycles in which no operation was in flight}
  - {name: ROB_EMPTY_STQ_BUSY, encoding: event=0x18d,
     description: Those of them with a full store queue}
