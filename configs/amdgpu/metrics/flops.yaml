# Floating-point work, from gfx90a on. A vector instruction is counted for all 64 lanes, and a
# packed one as one operation, as rocprof-compute counts them.
constants:
  counts_matrix: true
  vector_rate: {value: 128, description: Operations of a compute unit in one cycle}
  matrix_f32_rate: 256
metrics:
  - name: Matrix_Utilization
    guid: 5269b9c2-a5c1-d36f-2b0d-cb70477fdc86
    expr: 100 * SQ_VALU_MFMA_BUSY_CYCLES / (simd_count * Kernel_Cycles)
    unit: '%'
    description: Share of the time in which the matrix units worked
    parent: Compute_Bound
    groups: [matrix]
    threshold: 40
    usage: percentage
    advice: Only a narrower type or fewer operations can help much.
  - name: Vector_FLOPs_F16
    guid: 7bdb3bc0-bb0e-9924-dea7-55041e29abe7
    expr: 64 * (SQ_INSTS_VALU_ADD_F16 + SQ_INSTS_VALU_MUL_F16 + SQ_INSTS_VALU_TRANS_F16
      + 2 * SQ_INSTS_VALU_FMA_F16)
    unit: FLOP
    description: Operations of the vector ALUs in half precision
    groups: [flop_counts]
    usage: items
  - name: Vector_FLOPs_F32
    guid: fa862a09-1f7f-5c78-8d77-2ed7a38fe260
    expr: 64 * (SQ_INSTS_VALU_ADD_F32 + SQ_INSTS_VALU_MUL_F32 + SQ_INSTS_VALU_TRANS_F32
      + 2 * SQ_INSTS_VALU_FMA_F32)
    unit: FLOP
    description: Operations of the vector ALUs in single precision
    groups: [flop_counts]
    usage: items
  - name: Vector_FLOPs_F64
    guid: 69c86d3b-9cf5-18af-e975-bed749009c6f
    expr: 64 * (SQ_INSTS_VALU_ADD_F64 + SQ_INSTS_VALU_MUL_F64 + SQ_INSTS_VALU_TRANS_F64
      + 2 * SQ_INSTS_VALU_FMA_F64)
    unit: FLOP
    description: Operations of the vector ALUs in double precision
    groups: [flop_counts]
    usage: items
  - name: Vector_FLOPs
    guid: 86b2726e-39be-e34f-fdd8-3bcc41257575
    expr: Vector_FLOPs_F16 + Vector_FLOPs_F32 + Vector_FLOPs_F64
    unit: FLOP
    description: Floating-point operations of the vector ALUs
    groups: [flop_counts, valu]
    usage: items
  - name: Matrix_FLOPs
    guid: 8462375a-f82e-2adc-b71e-96374c45b914
    expr: 512 * (SQ_INSTS_VALU_MFMA_MOPS_F16 + SQ_INSTS_VALU_MFMA_MOPS_BF16
      + SQ_INSTS_VALU_MFMA_MOPS_F32 + SQ_INSTS_VALU_MFMA_MOPS_F64) + narrow_matrix_flops
    unit: FLOP
    description: Floating-point operations of the matrix units
    groups: [flop_counts, matrix]
    usage: items
  - name: FLOPs
    guid: dcb292ea-6b19-7aff-b214-d5ae13186a58
    expr: Vector_FLOPs + Matrix_FLOPs
    unit: FLOP
    description: Floating-point operations
    groups: [flop_counts, roofline]
    usage: items
  - name: FLOPs_Per_Second
    guid: ddf85226-2daf-d486-715c-1484056b72d7
    expr: 1e9 * FLOPs / total_ns
    unit: FLOP/s
    description: Floating-point operations while the kernels ran
    groups: [default, roofline]
    usage: ratio
  - name: Arithmetic_Intensity
    guid: 897dde3c-dd4a-b84b-e6eb-0bdc61f4c7c3
    expr: FLOPs / (Bytes_Read + Bytes_Written)
    unit: FLOP/byte
    description: Floating-point operations for each byte of memory traffic
    groups: [default, roofline]
    usage: ratio
  - name: Peak_FLOPs_Per_Second
    guid: 78e0234d-5e0b-db99-82c4-2e4f85ec93b8
    expr: 1e6 * max_engine_clk_fcompute * cu_per_gpu
      * (FLOPs / least_flop_cycles if FLOPs > 0 else vector_rate)
    unit: FLOP/s
    description: The most that the GPU can do with this mix of operations
    groups: [default, roofline]
    usage: ratio
  - name: least_flop_cycles
    hidden: true
    expr: Vector_FLOPs / vector_rate + narrow_matrix_cycles + 512 * (
      (SQ_INSTS_VALU_MFMA_MOPS_F16 + SQ_INSTS_VALU_MFMA_MOPS_BF16) / matrix_f16_rate
      + SQ_INSTS_VALU_MFMA_MOPS_F32 / matrix_f32_rate + SQ_INSTS_VALU_MFMA_MOPS_F64 / matrix_f64_rate)
