# Events that every P-core from Skylake on encodes alike.
events:
  - name: IDQ_UOPS_NOT_DELIVERED.CORE
    aliases: [IDQ_BUBBLES.CORE]
    encoding: event=0x9c,umask=0x1
    description: Slots that the front end left empty
  - name: MACHINE_CLEARS.COUNT
    encoding: event=0xc3,umask=0x1,edge=1,cmask=1
    description: Flushes for a cause other than a branch
  - name: CYCLE_ACTIVITY.STALLS_TOTAL
    encoding: event=0xa3,umask=0x4,cmask=4
    description: Cycles in which nothing executed
  - name: ICACHE_DATA.STALLS
    aliases: [ICACHE_16B.IFDATA_STALL]
    encoding: event=0x80,umask=0x4
    description: Cycles in which fetch waited on an instruction cache miss
    attributes: {counters: 0-3, counters_smt_off: 0-7}
  - name: ICACHE_TAG.STALLS
    aliases: [ICACHE_64B.IFTAG_STALL]
    encoding: event=0x83,umask=0x4
    description: Cycles in which fetch waited on an instruction TLB miss
    attributes: {counters: 0-3, counters_smt_off: 0-7}
  - name: L2_RQSTS.ALL_CODE_RD
    encoding: event=0x24,umask=0xe4
    description: Fetches that went to the level 2 cache
    attributes: {counters: 0-3, counters_smt_off: 0-7}
  - name: MEM_INST_RETIRED.ALL_LOADS
    encoding: event=0xd0,umask=0x81
    description: Instructions retired that loaded
    attributes: {counters: 0-3}
  - name: MEM_INST_RETIRED.STLB_MISS_LOADS
    encoding: event=0xd0,umask=0x11
    description: Retired loads that missed every TLB
    attributes: {counters: 0-3}
  - name: MEM_LOAD_RETIRED.L1_MISS
    encoding: event=0xd1,umask=0x8
    description: Retired loads that missed the level 1 cache
    attributes: {counters: 0-3}
  - name: MEM_LOAD_RETIRED.L2_MISS
    encoding: event=0xd1,umask=0x10
    description: Retired loads that missed the level 2 cache
    attributes: {counters: 0-3}
  - name: MEM_LOAD_RETIRED.L3_MISS
    encoding: event=0xd1,umask=0x20
    description: Retired loads that missed the level 3 cache
    attributes: {counters: 0-3}
  - name: FP_ARITH_INST_RETIRED.SCALAR_DOUBLE
    encoding: event=0xc7,umask=0x1
    description: Scalar double-precision instructions; FMA counts twice
  - name: FP_ARITH_INST_RETIRED.128B_PACKED_DOUBLE
    encoding: event=0xc7,umask=0x4
    description: 128-bit double-precision instructions; FMA counts twice
  - name: FP_ARITH_INST_RETIRED.256B_PACKED_DOUBLE
    encoding: event=0xc7,umask=0x10
    description: 256-bit double-precision instructions; FMA counts twice
  - name: FP_ARITH_INST_RETIRED.SCALAR_SINGLE
    encoding: event=0xc7,umask=0x2
    description: Scalar single-precision instructions; FMA counts twice
  - name: FP_ARITH_INST_RETIRED.128B_PACKED_SINGLE
    encoding: event=0xc7,umask=0x8
    description: 128-bit single-precision instructions; FMA counts twice
  - name: FP_ARITH_INST_RETIRED.256B_PACKED_SINGLE
    encoding: event=0xc7,umask=0x20
    description: 256-bit single-precision instructions; FMA counts twice
