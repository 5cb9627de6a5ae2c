# Throughput, branches and the mix of operations.
constants:
  branch_operations: BR_IMMED_SPEC + BR_INDIRECT_SPEC
  integer_operations: DP_SPEC
metrics:
  - name: IPC
    expr: INST_RETIRED / CPU_CYCLES
    description: Instructions per cycle
    groups: [default, general]
  - name: frontend_stalled_cycles
    expr: 100 * STALL_FRONTEND / CPU_CYCLES
    unit: '%'
    description: Cycles that issued nothing because no instruction was ready
    groups: [cycle_accounting]
    range: [0, 100]
  - name: backend_stalled_cycles
    expr: 100 * STALL_BACKEND / CPU_CYCLES
    unit: '%'
    description: Cycles that issued nothing because the back end was full
    groups: [cycle_accounting]
    range: [0, 100]
  - name: branch_pki
    expr: 1000 * BR_RETIRED / INST_RETIRED
    unit: PKI
    description: Branches per 1,000 instructions
    groups: [branch, branch_effectiveness]
  - name: branch_mpki
    expr: 1000 * BR_MIS_PRED_RETIRED / INST_RETIRED
    unit: MPKI
    description: Mispredicted branches per 1,000 instructions
    groups: [mpki, branch, branch_effectiveness]
    sample: [BR_MIS_PRED_RETIRED]
  - name: branch_misprediction_ratio
    expr: BR_MIS_PRED_RETIRED / BR_RETIRED
    description: Mispredictions per branch
    groups: [miss_ratio, branch, branch_effectiveness]
    range: [0, 1]
    sample: [BR_MIS_PRED_RETIRED]
  - name: branch_miss_pred_rate
    expr: 100 * branch_misprediction_ratio
    unit: '%'
    description: Mispredictions per branch, in percent
    groups: [miss_rate]
    range: [0, 100]
  - name: branch_direct_ratio
    expr: BR_IMMED_RETIRED / BR_RETIRED
    description: Direct branches per branch
    groups: [branch_mix]
    range: [0, 1]
  - name: branch_indirect_ratio
    expr: BR_IND_RETIRED / BR_RETIRED
    description: Indirect branches per branch
    groups: [branch_mix]
    range: [0, 1]
  - name: branch_return_ratio
    expr: BR_RETURN_RETIRED / BR_RETIRED
    description: Returns per branch
    groups: [branch_mix]
    range: [0, 1]
  - name: load_percentage
    expr: 100 * LD_SPEC / INST_SPEC
    unit: '%'
    description: Share of issued operations that are loads
    groups: [operation_mix]
    range: [0, 100]
  - name: store_percentage
    expr: 100 * ST_SPEC / INST_SPEC
    unit: '%'
    description: Share of issued operations that are stores
    groups: [operation_mix]
    range: [0, 100]
  - name: integer_dp_percentage
    expr: 100 * integer_operations / INST_SPEC
    unit: '%'
    description: Share of issued operations that work on integers
    groups: [operation_mix]
    range: [0, 100]
  - name: simd_percentage
    expr: 100 * ASE_SPEC / INST_SPEC
    unit: '%'
    description: Share of issued operations that are Neon
    groups: [operation_mix]
    range: [0, 100]
  - name: scalar_fp_percentage
    expr: 100 * VFP_SPEC / INST_SPEC
    unit: '%'
    description: Share of issued operations that are scalar floating point
    groups: [operation_mix]
    range: [0, 100]
  - name: branch_percentage
    expr: 100 * branch_operations / INST_SPEC
    unit: '%'
    description: Share of issued operations that are branches
    groups: [operation_mix]
    range: [0, 100]
  - name: crypto_percentage
    expr: 100 * CRYPTO_SPEC / INST_SPEC
    unit: '%'
    description: Share of issued operations that are cryptographic
    groups: [operation_mix]
    range: [0, 100]
  - name: barrier_percentage
    expr: 100 * (ISB_SPEC + DSB_SPEC + DMB_SPEC) / INST_SPEC
    unit: '%'
    description: Share of issued operations that are barriers
    groups: [operation_mix]
    range: [0, 100]
  - name: sve_all_percentage
    expr: 100 * SVE_INST_SPEC / INST_SPEC
    unit: '%'
    description: Share of issued operations that are SVE
    groups: [operation_mix]
    range: [0, 100]
  - name: fp16_percentage
    expr: 100 * FP_HP_SPEC / INST_SPEC
    unit: '%'
    description: Share of issued operations that are 16-bit floating point
    groups: [fp_precision_mix]
    range: [0, 100]
  - name: fp32_percentage
    expr: 100 * FP_SP_SPEC / INST_SPEC
    unit: '%'
    description: Share of issued operations that are 32-bit floating point
    groups: [fp_precision_mix]
    range: [0, 100]
  - name: fp64_percentage
    expr: 100 * FP_DP_SPEC / INST_SPEC
    unit: '%'
    description: Share of issued operations that are 64-bit floating point
    groups: [fp_precision_mix]
    range: [0, 100]
  - name: sve_predicate_percentage
    expr: 100 * SVE_PRED_SPEC / INST_SPEC
    unit: '%'
    description: Share of issued operations that are SVE under a predicate
    groups: [sve_effectiveness]
    range: [0, 100]
  - name: sve_predicate_full_percentage
    expr: 100 * SVE_PRED_FULL_SPEC / SVE_PRED_SPEC
    unit: '%'
    description: Share of predicated operations that use every lane
    groups: [sve_effectiveness]
    range: [0, 100]
  - name: sve_predicate_partial_percentage
    expr: 100 * SVE_PRED_PARTIAL_SPEC / SVE_PRED_SPEC
    unit: '%'
    description: Share of predicated operations that use only some lanes
    groups: [sve_effectiveness]
    range: [0, 100]
  - name: sve_predicate_empty_percentage
    expr: 100 * SVE_PRED_EMPTY_SPEC / SVE_PRED_SPEC
    unit: '%'
    description: Share of predicated operations that use no lane
    groups: [sve_effectiveness]
    range: [0, 100]
  - name: nonsve_fp_ops_per_cycle
    expr: FP_FIXED_OPS_SPEC / CPU_CYCLES
    description: Scalar and Neon floating-point operations per cycle
    groups: [fp_arithmetic_intensity]
  - name: sve_fp_ops_per_cycle
    expr: FP_SCALE_OPS_SPEC / CPU_CYCLES
    description: SVE floating-point operations per cycle and 128 bits of vector
    groups: [fp_arithmetic_intensity]
  - name: fp_ops_per_cycle
    expr: (FP_SCALE_OPS_SPEC + FP_FIXED_OPS_SPEC) / CPU_CYCLES
    description: Floating-point operations per cycle, taking SVE vectors as 128 bits
    groups: [fp_arithmetic_intensity]
