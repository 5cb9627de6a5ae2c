# A kernel is bound by the side whose busiest unit is nearest its peak. If neither reaches 60%, it
# is waiting rather than working.
trees:
  - {name: kernel, title: Kernel}
constants:
  # The overall throughput of these chips leaves DRAM out.
  is_integrated: >-
    has(compute_capability) and (compute_capability == 87 or compute_capability == 110
    or compute_capability == 121)
metrics:
  - name: Compute_Bound
    expr: >-
      sm__throughput.avg.pct_of_peak_sustained_elapsed
      if not pm_sampling and has(sm__throughput.avg.pct_of_peak_sustained_elapsed)
      else max(Issue_Utilization,
      FP32_Utilization if has(FP32_Utilization) else estimate(0),
      FP64_Utilization if has(FP64_Utilization) else estimate(0),
      ALU_Utilization if has(ALU_Utilization) else estimate(0),
      Tensor_Utilization if has(Tensor_Utilization) else estimate(0),
      XU_Utilization if has(XU_Utilization) else estimate(0))
    unit: "%"
    tree: kernel
    threshold: self >= 60
    range: [0, 105]
    description: How near the busiest unit of the SMs is to its peak
    advice: Execute fewer instructions, or move work to a faster unit, such as lower precision or
      the tensor cores.
  - name: Issue_Bound
    expr: Issue_Utilization
    unit: "%"
    parent: Compute_Bound
    threshold: self >= 60
    range: [0, 105]
    description: Cycles in which the warp schedulers issued an instruction
    advice: Do less work for each element. Unroll loops and hoist address arithmetic out of them.
  - name: FP64_Bound
    expr: FP64_Utilization
    unit: "%"
    parent: Compute_Bound
    threshold: self >= 60
    range: [0, 105]
    description: Use of the double-precision pipe
    advice: Look for double constants and functions in code that needs only single precision.
  - name: Tensor_Bound
    expr: Tensor_Utilization
    unit: "%"
    parent: Compute_Bound
    threshold: self >= 60
    range: [0, 105]
    description: Use of the tensor cores
    advice: This is near the best case. Only a narrower type or less work is faster.
  - name: Transcendental_Bound
    expr: XU_Utilization
    unit: "%"
    parent: Compute_Bound
    threshold: self >= 60
    range: [0, 105]
    description: Use of the pipe for transcendentals and type conversions
    advice: Reuse the results of divisions, roots and exponentials, and avoid conversions.
  - name: Memory_Bound
    expr: >-
      max(gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed,
      DRAM_Utilization if is_integrated and has(DRAM_Utilization) else 0)
      if has(gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed)
      else max(DRAM_Utilization,
      L2_Utilization if has(L2_Utilization) else estimate(0),
      L1_Utilization if has(L1_Utilization) else estimate(0))
    unit: "%"
    tree: kernel
    threshold: self >= 60
    range: [0, 105]
    description: How near the busiest level of memory is to its peak
    advice: Move fewer bytes. Coalesce accesses, reuse data from shared memory, or fuse kernels.
  - name: DRAM_Bound
    expr: DRAM_Utilization
    unit: "%"
    parent: Memory_Bound
    threshold: self >= 60
    range: [0, 105]
    description: Use of the bandwidth of device memory
    advice: Check Load_Coalescing. If it is high, only less traffic helps, through fused kernels,
      tiling or narrower types.
  - name: L2_Bound
    expr: L2_Utilization
    unit: "%"
    parent: Memory_Bound
    threshold: self >= 60
    range: [0, 105]
    description: Use of the bandwidth of the L2 cache
    advice: Coalesce accesses, and keep data that a block reuses in shared memory.
  - name: L1_Bound
    expr: L1_Utilization
    unit: "%"
    parent: Memory_Bound
    threshold: self >= 60
    range: [0, 105]
    description: Use of the L1 cache and shared memory
    advice: Use wider loads, keep values in registers, and avoid bank conflicts in shared memory.
  # Sampling misses Turing's tensor pipe, and that or the FP64 pipe from sm_120 on. An instruction
  # holds such a pipe for at most 32 or 64 of its scheduler's cycles, which bounds how busy it was.
  # Where it may have been the limit, Latency_Bound needs its counter.
  - name: Unsampled_Pipe
    expr: >-
      (Tensor_Utilization if min(SM_Activity, 32 * Issue_Utilization) >= 60 else 0)
      if pm_sampling and (compute_capability == 75 or (compute_capability >= 120 and sample_fp64))
      else (FP64_Utilization if min(SM_Activity, 64 * Issue_Utilization) >= 60 else 0)
      if pm_sampling and compute_capability >= 120 else 0
    hidden: true
    description: Use of a pipe that Compute_Bound may have missed
  - name: Latency_Bound
    expr: >-
      max(0, 100 - max(Compute_Bound, Memory_Bound,
      0 if max(Compute_Bound, Memory_Bound) >= 60 else Unsampled_Pipe))
    unit: "%"
    tree: kernel
    threshold: self > 40
    partition: true
    description: How far even the busiest unit is from its peak
    advice: Give the GPU more independent work, in more warps or more loads in flight for each
      thread.
  - name: Idle_SMs
    expr: min(Latency_Bound, max(0, 100 - SM_Activity))
    unit: "%"
    parent: Latency_Bound
    threshold: 20
    description: The part in which SMs had no warp at all
    advice: Launch more blocks, or blocks of more even length. Fuse kernels that last only
      microseconds.
  - name: Low_Occupancy
    expr: estimate((Latency_Bound - Idle_SMs) * max(0, 1 - Occupancy / 100))
    unit: "%"
    parent: Latency_Bound
    threshold: 20
    description: The part put down to empty warp slots in busy SMs
    advice: Use fewer registers or less shared memory for each block, or change the size of blocks.
  - name: Stalled_Warps
    expr: Latency_Bound - Idle_SMs - Low_Occupancy
    unit: "%"
    parent: Latency_Bound
    threshold: 20
    description: The part put down to resident warps that could not issue
    advice: Shorten chains of dependent loads, and cut barriers and atomics.
