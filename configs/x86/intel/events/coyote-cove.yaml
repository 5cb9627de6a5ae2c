# What changed in Coyote Cove.
events:
  - name: MEM_LOAD_RETIRED.L1_MISS
    encoding: event=0xd1,umask=0x10
    description: Retired loads that missed the level 1 cache
    attributes: {counters: 0-3}
  - name: MEM_LOAD_RETIRED.L2_MISS
    encoding: event=0xd1,umask=0x8000
    description: Retired loads that missed the level 2 cache
    attributes: {counters: 0-3}
  - name: MEM_LOAD_RETIRED.L3_MISS
    description: Retired loads that missed the level 3 cache
    attributes: {unavailable: this core has no such event; LONGEST_LAT_CACHE.MISS is the nearest}
  - name: FP_ARITH_OPS_RETIRED.SCALAR_DOUBLE
    encoding: event=0xc7,umask=0x1
    description: Scalar double-precision instructions; FMA counts twice
  - name: FP_ARITH_OPS_RETIRED.SCALAR_SINGLE
    encoding: event=0xc7,umask=0x2
    description: Scalar single-precision instructions; FMA counts twice
  - name: FP_ARITH_OPS_RETIRED.128B_PACKED_DOUBLE
    encoding: event=0xc7,umask=0x4
    description: 128-bit double-precision instructions; FMA counts twice
  - name: FP_ARITH_OPS_RETIRED.128B_PACKED_SINGLE
    encoding: event=0xc7,umask=0x8
    description: 128-bit single-precision instructions; FMA counts twice
  - name: FP_ARITH_OPS_RETIRED.256B_PACKED_DOUBLE
    encoding: event=0xc7,umask=0x10
    description: 256-bit double-precision instructions; FMA counts twice
  - name: FP_ARITH_OPS_RETIRED.256B_PACKED_SINGLE
    encoding: event=0xc7,umask=0x20
    description: 256-bit single-precision instructions; FMA counts twice
  - name: FP_ARITH_OPS_RETIRED.512B_PACKED_DOUBLE
    encoding: event=0xc7,umask=0x40
    description: 512-bit double-precision instructions; FMA counts twice
  - name: FP_ARITH_OPS_RETIRED.512B_PACKED_SINGLE
    encoding: event=0xc7,umask=0x80
    description: 512-bit single-precision instructions; FMA counts twice
  - name: FP_ARITH_INST_RETIRED.SCALAR_DOUBLE
    encoding: event=0xc8,umask=0x1
    description: Scalar double-precision instructions
  - name: FP_ARITH_INST_RETIRED.SCALAR_SINGLE
    encoding: event=0xc8,umask=0x2
    description: Scalar single-precision instructions
  - name: FP_ARITH_INST_RETIRED.128B_PACKED_DOUBLE
    encoding: event=0xc8,umask=0x4
    description: 128-bit double-precision instructions
  - name: FP_ARITH_INST_RETIRED.128B_PACKED_SINGLE
    encoding: event=0xc8,umask=0x8
    description: 128-bit single-precision instructions
  - name: FP_ARITH_INST_RETIRED.256B_PACKED_DOUBLE
    encoding: event=0xc8,umask=0x10
    description: 256-bit double-precision instructions
  - name: FP_ARITH_INST_RETIRED.256B_PACKED_SINGLE
    encoding: event=0xc8,umask=0x20
    description: 256-bit single-precision instructions
