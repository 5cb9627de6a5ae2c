# How busy each unit is. Sampling needs the "realtime" counters, and each chip has its own set that
# fits in one pass. ncu's captures have the plain ones.
metrics:
  - name: SM_Activity
    expr: >-
      sm__cycles_active.avg.pct_of_peak_sustained_elapsed
      if has(sm__cycles_active.avg.pct_of_peak_sustained_elapsed)
      else 100 * sm__cycles_active.avg / gpc__cycles_elapsed.max
    unit: "%"
    range: [0, 105]
    groups: [units, default]
    description: Share of the time in which an SM had a warp, on average
  - name: Occupancy
    expr: >-
      100 * (tpc__warps_active_realtime.avg.pct_of_peak_sustained_elapsed
      if compute_capability == 80 else sm__warps_active_realtime.avg.pct_of_peak_sustained_elapsed)
      / SM_Activity
      if pm_sampling else sm__warps_active.avg.pct_of_peak_sustained_active
    unit: "%"
    range: [0, 105]
    groups: [units, default]
    description: Resident warps, against the most that a busy SM can hold
  - name: Instructions
    expr: >-
      sm__inst_executed_realtime.sum if pm_sampling
      else smsp__inst_executed.sum if has(smsp__inst_executed.sum)
      else sm__inst_executed.sum
    groups: [units, default]
    description: Instructions executed, counting one for each warp
  - name: Issue_Utilization
    expr: >-
      sm__inst_executed_realtime.avg.pct_of_peak_sustained_elapsed
      if pm_sampling
      else sm__issue_active.avg.pct_of_peak_sustained_elapsed
      if has(sm__issue_active.avg.pct_of_peak_sustained_elapsed)
      else sm__inst_issued.avg.pct_of_peak_sustained_active * SM_Activity / 100
    unit: "%"
    range: [0, 105]
    groups: [units]
    description: Cycles in which a warp scheduler issued
  # After sm_80 this pipe is as wide as the scheduler, so sampling Issue_Utilization is enough.
  - name: FP32_Utilization
    expr: >-
      (sm__inst_executed_pipe_fma_realtime.avg.pct_of_peak_sustained_elapsed
      if compute_capability <= 80 else none)
      if pm_sampling
      else sm__pipe_fma_cycles_active.avg.pct_of_peak_sustained_elapsed
      if has(sm__pipe_fma_cycles_active.avg.pct_of_peak_sustained_elapsed)
      else sm__pipe_fma_cycles_active.avg.pct_of_peak_sustained_active * SM_Activity / 100
    unit: "%"
    range: [0, 105]
    groups: [units]
    description: Use of the single-precision pipe
  - name: FP64_Utilization
    expr: >-
      (TPC.TriageCompute.sm__pipe_fp64_cycles_active_realtime.avg.pct_of_peak_sustained_elapsed
      if compute_capability == 90
      else sm__pipe_fp64_cycles_active.avg.pct_of_peak_sustained_elapsed
      if compute_capability <= 80 or compute_capability == 100
      or (compute_capability >= 120 and not sample_fp64)
      else sm__inst_executed_pipe_fp64.avg.pct_of_peak_sustained_elapsed)
      if pm_sampling
      else sm__pipe_fp64_cycles_active.avg.pct_of_peak_sustained_elapsed
      if has(sm__pipe_fp64_cycles_active.avg.pct_of_peak_sustained_elapsed)
      else sm__pipe_fp64_cycles_active.avg.pct_of_peak_sustained_active * SM_Activity / 100
    unit: "%"
    range: [0, 105]
    groups: [units]
    description: Use of the double-precision pipe
  - name: ALU_Utilization
    expr: >-
      sm__inst_executed_pipe_alu_realtime.avg.pct_of_peak_sustained_elapsed
      if pm_sampling
      else sm__pipe_alu_cycles_active.avg.pct_of_peak_sustained_elapsed
      if has(sm__pipe_alu_cycles_active.avg.pct_of_peak_sustained_elapsed)
      else sm__pipe_alu_cycles_active.avg.pct_of_peak_sustained_active * SM_Activity / 100
    unit: "%"
    range: [0, 105]
    groups: [units]
    description: Use of the integer and logic pipe
  # Ada has deprecated the names without _v2. Turing cannot sample this pipe.
  - name: Tensor_Utilization
    expr: >-
      (sm__pipe_tensor_cycles_active_realtime_v2.avg.pct_of_peak_sustained_elapsed
      if compute_capability == 89
      else sm__pipe_tensor_cycles_active_realtime.avg.pct_of_peak_sustained_elapsed
      if compute_capability >= 80 and compute_capability < 120
      else none if sample_fp64 and compute_capability >= 120
      else sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_elapsed)
      if pm_sampling
      else sm__pipe_tensor_cycles_active_v2.avg.pct_of_peak_sustained_elapsed
      if has(sm__pipe_tensor_cycles_active_v2.avg.pct_of_peak_sustained_elapsed)
      else sm__pipe_tensor_cycles_active_v2.avg.pct_of_peak_sustained_active * SM_Activity / 100
      if has(sm__pipe_tensor_cycles_active_v2.avg.pct_of_peak_sustained_active)
      else sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_elapsed
      if has(sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_elapsed)
      else sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_active * SM_Activity / 100
    unit: "%"
    range: [0, 105]
    groups: [units]
    description: Use of the tensor cores
  - name: XU_Utilization
    expr: >-
      sm__inst_executed_pipe_xu_realtime.avg.pct_of_peak_sustained_elapsed
      if pm_sampling
      else sm__inst_executed_pipe_xu.avg.pct_of_peak_sustained_elapsed
      if has(sm__inst_executed_pipe_xu.avg.pct_of_peak_sustained_elapsed)
      else sm__inst_executed_pipe_xu.avg.pct_of_peak_sustained_active * SM_Activity / 100
    unit: "%"
    range: [0, 105]
    groups: [units]
    description: Use of the pipe for transcendentals and conversions
  - name: L1_Utilization
    expr: >-
      l1tex__data_pipe_lsu_wavefronts.avg.pct_of_peak_sustained_elapsed
      if pm_sampling
      else l1tex__throughput.avg.pct_of_peak_sustained_elapsed
      if has(l1tex__throughput.avg.pct_of_peak_sustained_elapsed)
      else l1tex__throughput.avg.pct_of_peak_sustained_active * SM_Activity / 100
    unit: "%"
    range: [0, 105]
    groups: [units]
    description: Use of the L1 cache and shared memory
  - name: L2_Utilization
    expr: >-
      lts__t_sectors.avg.pct_of_peak_sustained_elapsed
      if pm_sampling
      else lts__throughput.avg.pct_of_peak_sustained_elapsed
    unit: "%"
    range: [0, 105]
    groups: [units]
    description: Use of the L2 cache
  # Orin and Thor share the CPU's memory, and have counters in its controller instead.
  - name: Shared_DRAM_Utilization
    expr: >-
      mcc__dram_throughput_op_read.avg.pct_of_peak_sustained_elapsed
      + mcc__dram_throughput_op_write.avg.pct_of_peak_sustained_elapsed
    hidden: true
    description: Use of the memory controller of an integrated GPU
  - name: DRAM_Utilization
    expr: >-
      Shared_DRAM_Utilization if has(Shared_DRAM_Utilization) else
      (dram__bytes.avg.pct_of_peak_sustained_elapsed
      if has(dram__bytes.avg.pct_of_peak_sustained_elapsed)
      else 100 * DRAM_Bandwidth / rated_bandwidth)
      if pm_sampling
      else gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed
      if has(gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed)
      else dram__throughput.avg.pct_of_peak_sustained_elapsed
      if has(dram__throughput.avg.pct_of_peak_sustained_elapsed)
      else 100 * DRAM_Bandwidth / rated_bandwidth
    unit: "%"
    range: [0, 105]
    groups: [units]
    description: Use of the bandwidth of device memory
