constants:
  double_512_instructions: FP_ARITH_INST_RETIRED.512B_PACKED_DOUBLE
  single_512_instructions: FP_ARITH_INST_RETIRED.512B_PACKED_SINGLE
include:
  - {file: ../events/avx512.yaml, lazy: true}
