# Operations are counted for each thread that executes them, and a fused multiply-add is two.
metrics:
  # Each instruction works on a pair of values.
  - name: FP16_FLOPs
    expr: >-
      2 * (2 * hfma_instructions + (hadd_instructions if has(hadd_instructions) else estimate(0))
      + (hmul_instructions if has(hmul_instructions) else estimate(0)))
    unit: FLOP
    groups: [roofline]
    description: Half-precision operations outside the tensor cores
  - name: FP32_FLOPs
    expr: >-
      (2 * ffma_instructions + (fadd_instructions if has(fadd_instructions) else estimate(0))
      + (fmul_instructions if has(fmul_instructions) else estimate(0)))
    unit: FLOP
    groups: [roofline]
    description: Single-precision operations outside the tensor cores
  - name: FP64_FLOPs
    expr: >-
      (2 * dfma_instructions + (dadd_instructions if has(dadd_instructions) else estimate(0))
      + (dmul_instructions if has(dmul_instructions) else estimate(0)))
    unit: FLOP
    groups: [roofline]
    description: Double-precision operations outside the tensor cores
  # Each chip has only some of these paths. Volta has one tensor instruction, of 512 operations.
  - name: Tensor_FLOPs
    expr: >-
      512 * sm__inst_executed_pipe_tensor.sum
      if has(compute_capability) and compute_capability == 70 else
      (sm__ops_path_tensor_src_fp16.sum if has(sm__ops_path_tensor_src_fp16.sum)
      else sm__ops_path_tensor_src_fp16_dst_fp16.sum + sm__ops_path_tensor_src_fp16_dst_fp32.sum
      if has(sm__ops_path_tensor_src_fp16_dst_fp32.sum)
      else sm__ops_path_tensor_src_fp16_dst_fp16.sum
      + sm__ops_path_tensor_src_fp16_bf16_tf32_dst_fp32.sum)
      + (sm__ops_path_tensor_src_bf16_dst_fp32.sum
      if has(sm__ops_path_tensor_src_bf16_dst_fp32.sum) else 0)
      + (sm__ops_path_tensor_src_tf32_dst_fp32.sum
      if has(sm__ops_path_tensor_src_tf32_dst_fp32.sum) else 0)
      + (sm__ops_path_tensor_src_fp64.sum
      if has(sm__ops_path_tensor_src_fp64.sum) else 0)
      + (sm__ops_path_tensor_src_fp8.sum if has(sm__ops_path_tensor_src_fp8.sum)
      else Narrow_Tensor_FLOPs)
    unit: FLOP
    groups: [roofline]
    description: Floating-point operations of the tensor cores
  - name: Narrow_Tensor_FLOPs
    expr: >-
      (sm__ops_path_tensor_src_fp8_dst_fp16.sum
      if has(sm__ops_path_tensor_src_fp8_dst_fp16.sum) else 0)
      + (sm__ops_path_tensor_src_fp8_dst_fp32.sum
      if has(sm__ops_path_tensor_src_fp8_dst_fp32.sum) else 0)
      + (sm__ops_path_tensor_src_fp4_dst_fp32.sum
      if has(sm__ops_path_tensor_src_fp4_dst_fp32.sum) else 0)
      + (sm__ops_path_tensor_src_fp4_fp6_dst_fp16.sum
      if has(sm__ops_path_tensor_src_fp4_fp6_dst_fp16.sum) else 0)
      + (sm__ops_path_tensor_src_fp4_fp6_dst_fp32.sum
      if has(sm__ops_path_tensor_src_fp4_fp6_dst_fp32.sum) else 0)
      + (sm__ops_path_tensor_src_fp4_fp6_fp8_dst_fp16.sum
      if has(sm__ops_path_tensor_src_fp4_fp6_fp8_dst_fp16.sum) else 0)
      + (sm__ops_path_tensor_src_fp4_fp6_fp8_dst_fp32.sum
      if has(sm__ops_path_tensor_src_fp4_fp6_fp8_dst_fp32.sum) else 0)
    hidden: true
    description: Blackwell's tensor operations on 8 bits or fewer
  - name: FLOPs
    expr: >-
      (FP32_FLOPs if has(FP32_FLOPs)
      or not (has(FP64_FLOPs) or has(FP16_FLOPs) or has(Tensor_FLOPs))
      else estimate(0))
      + (FP64_FLOPs if has(FP64_FLOPs) else estimate(0))
      + (FP16_FLOPs if has(FP16_FLOPs) else estimate(0))
      + (Tensor_FLOPs if has(Tensor_FLOPs) else estimate(0))
    unit: FLOP
    groups: [roofline, default]
    description: Floating-point operations; an estimate where some kind was not counted
  - name: FLOPs_Per_Second
    expr: FLOPs / (total_ns / 1e9)
    unit: FLOP/s
    groups: [roofline, default]
    description: Floating-point rate while the kernel ran
  - name: Arithmetic_Intensity
    expr: FLOPs / DRAM_Bytes
    unit: FLOP/byte
    groups: [roofline, default]
    description: Operations for each byte of traffic to device memory
  - name: Peak_FLOPs_Per_Second
    expr: >-
      estimate(100 * Tensor_FLOPs / (total_ns / 1e9) / Tensor_Utilization)
      if has(Tensor_FLOPs) and has(Tensor_Utilization) and Tensor_FLOPs > FLOPs / 2
      else SM_Clock * (
      2 * sm__sass_thread_inst_executed_op_dfma_pred_on.sum.peak_sustained
      if has(FP64_FLOPs) and FP64_FLOPs > FLOPs / 2
      else 2 * sm__sass_thread_inst_executed_op_ffma_pred_on.sum.peak_sustained)
    unit: FLOP/s
    groups: [roofline, default]
    description: The most that the unit doing most of the operations can do at this clock
  - name: Peak_Bandwidth
    expr: >-
      rated_bandwidth if has(rated_bandwidth)
      else dram__bytes.sum.peak_sustained * dram__cycles_elapsed.avg.per_second
      if not pm_sampling and has(dram__bytes.sum.peak_sustained)
      else estimate(100 * DRAM_Bandwidth / DRAM_Utilization)
    unit: bytes/s
    groups: [roofline, default]
    description: The most that device memory can move
