# Events of the P-cores with AVX-512.
events:
  - name: FP_ARITH_INST_RETIRED.512B_PACKED_DOUBLE
    encoding: event=0xc7,umask=0x40
    description: 512-bit double-precision instructions; FMA counts twice
  - name: FP_ARITH_INST_RETIRED.512B_PACKED_SINGLE
    encoding: event=0xc7,umask=0x80
    description: 512-bit single-precision instructions; FMA counts twice
