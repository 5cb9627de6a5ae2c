# What changed in Redwood Cove.
events:
  - name: FRONTEND_RETIRED.LATENCY_GE_4
    encoding: event=0xc6,umask=0x3,frontend=0x600406
    description: Instructions that fetch kept waiting for 4 cycles or more
    attributes: {alone: true}
  - name: FRONTEND_RETIRED.LATENCY_GE_16
    encoding: event=0xc6,umask=0x3,frontend=0x601006
    description: Instructions that fetch kept waiting for 16 cycles or more
    attributes: {alone: true}
  - name: FRONTEND_RETIRED.DSB_MISS
    encoding: event=0xc6,umask=0x3,frontend=0x11
    description: Instructions that stalled on a miss in the operation cache
    attributes: {alone: true}
  - name: FRONTEND_RETIRED.L1I_MISS
    encoding: event=0xc6,umask=0x3,frontend=0x12
    description: Instructions that missed the instruction cache
    attributes: {alone: true}
  - name: FRONTEND_RETIRED.ITLB_MISS
    encoding: event=0xc6,umask=0x3,frontend=0x14
    description: Instructions that missed the instruction TLB
    attributes: {alone: true}
