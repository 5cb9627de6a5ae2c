constants:
  double_512_instructions: 0
  single_512_instructions: 0
  double_operations: FP_ARITH_INST_RETIRED.SCALAR_DOUBLE +
    2 * FP_ARITH_INST_RETIRED.128B_PACKED_DOUBLE + 4 * FP_ARITH_INST_RETIRED.256B_PACKED_DOUBLE +
    8 * double_512_instructions
  single_operations: FP_ARITH_INST_RETIRED.SCALAR_SINGLE +
    4 * FP_ARITH_INST_RETIRED.128B_PACKED_SINGLE + 8 * FP_ARITH_INST_RETIRED.256B_PACKED_SINGLE +
    16 * single_512_instructions
  floating_point_operations: double_operations + single_operations
  scalar_operations: FP_ARITH_INST_RETIRED.SCALAR_DOUBLE + FP_ARITH_INST_RETIRED.SCALAR_SINGLE
metrics:
  - name: DP_GFLOPs
    expr: double_operations / duration_time
    unit: GFLOP/s
    description: Double-precision operations per elapsed time
    groups: [flops]
  - name: SP_GFLOPs
    expr: single_operations / duration_time
    unit: GFLOP/s
    description: Single-precision operations per elapsed time
    groups: [flops]
  - name: Scalar_FLOPs
    expr: 100 * scalar_operations / floating_point_operations
    unit: '%'
    description: Floating-point operations that were not vectorized
    groups: [flops]
    range: [0, 100]
include: [../../flops.yaml]
