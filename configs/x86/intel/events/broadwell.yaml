# What is new in Broadwell.
events:
  - name: UOPS_EXECUTED.CYCLES_GE_1_UOP_EXEC
    encoding: event=0xb1,umask=0x1,cmask=1
    description: Cycles in which this thread executed at least one operation
    attributes: {counters: 0-3}
  - name: UOPS_EXECUTED.CYCLES_GE_2_UOPS_EXEC
    encoding: event=0xb1,umask=0x1,cmask=2
    description: Cycles in which this thread executed at least two
    attributes: {counters: 0-3}
  - name: UOPS_EXECUTED.CYCLES_GE_3_UOPS_EXEC
    encoding: event=0xb1,umask=0x1,cmask=3
    description: Cycles in which this thread executed at least three
    attributes: {counters: 0-3}
  - name: FP_ARITH_INST_RETIRED.SCALAR_DOUBLE
    encoding: event=0xc7,umask=0x1
    description: Scalar double-precision instructions; FMA counts twice
    attributes: {counters: 0-3}
  - name: FP_ARITH_INST_RETIRED.SCALAR_SINGLE
    encoding: event=0xc7,umask=0x2
    description: Scalar single-precision instructions; FMA counts twice
    attributes: {counters: 0-3}
  - name: FP_ARITH_INST_RETIRED.128B_PACKED_DOUBLE
    encoding: event=0xc7,umask=0x4
    description: 128-bit double-precision instructions; FMA counts twice
    attributes: {counters: 0-3}
  - name: FP_ARITH_INST_RETIRED.128B_PACKED_SINGLE
    encoding: event=0xc7,umask=0x8
    description: 128-bit single-precision instructions; FMA counts twice
    attributes: {counters: 0-3}
  - name: FP_ARITH_INST_RETIRED.256B_PACKED_DOUBLE
    encoding: event=0xc7,umask=0x10
    description: 256-bit double-precision instructions; FMA counts twice
    attributes: {counters: 0-3}
  - name: FP_ARITH_INST_RETIRED.256B_PACKED_SINGLE
    encoding: event=0xc7,umask=0x20
    description: 256-bit single-precision instructions; FMA counts twice
    attributes: {counters: 0-3}
