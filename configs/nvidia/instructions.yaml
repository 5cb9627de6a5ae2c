# Floating-point instructions, counted for each thread that executes them. Users of ncu name them
# for the SM or for its partitions, and its roofline sections give them for each cycle.
metrics:
  - name: SM_Clock
    hidden: true
    expr: >-
      smsp__cycles_elapsed.avg.per_second if has(smsp__cycles_elapsed.avg.per_second)
      else sm__cycles_elapsed.avg.per_second if has(sm__cycles_elapsed.avg.per_second)
      else gpc__cycles_elapsed.avg.per_second
  - name: SM_Cycles
    hidden: true
    expr: SM_Clock * total_ns / 1e9
    description: Elapsed cycles of one SM
  - name: hadd_instructions
    hidden: true
    expr: >-
      smsp__sass_thread_inst_executed_op_hadd_pred_on.sum
      if has(smsp__sass_thread_inst_executed_op_hadd_pred_on.sum)
      else sm__sass_thread_inst_executed_op_hadd_pred_on.sum
      if has(sm__sass_thread_inst_executed_op_hadd_pred_on.sum)
      else SM_Cycles * smsp__sass_thread_inst_executed_op_hadd_pred_on.sum.per_cycle_elapsed
  - name: hmul_instructions
    hidden: true
    expr: >-
      smsp__sass_thread_inst_executed_op_hmul_pred_on.sum
      if has(smsp__sass_thread_inst_executed_op_hmul_pred_on.sum)
      else sm__sass_thread_inst_executed_op_hmul_pred_on.sum
      if has(sm__sass_thread_inst_executed_op_hmul_pred_on.sum)
      else SM_Cycles * smsp__sass_thread_inst_executed_op_hmul_pred_on.sum.per_cycle_elapsed
  - name: hfma_instructions
    hidden: true
    expr: >-
      smsp__sass_thread_inst_executed_op_hfma_pred_on.sum
      if has(smsp__sass_thread_inst_executed_op_hfma_pred_on.sum)
      else sm__sass_thread_inst_executed_op_hfma_pred_on.sum
      if has(sm__sass_thread_inst_executed_op_hfma_pred_on.sum)
      else SM_Cycles * smsp__sass_thread_inst_executed_op_hfma_pred_on.sum.per_cycle_elapsed
      if has(smsp__sass_thread_inst_executed_op_hfma_pred_on.sum.per_cycle_elapsed)
      else SM_Cycles * derived__smsp__sass_thread_inst_executed_op_hfma_pred_on_x4 / 4
  - name: fadd_instructions
    hidden: true
    expr: >-
      smsp__sass_thread_inst_executed_op_fadd_pred_on.sum
      if has(smsp__sass_thread_inst_executed_op_fadd_pred_on.sum)
      else sm__sass_thread_inst_executed_op_fadd_pred_on.sum
      if has(sm__sass_thread_inst_executed_op_fadd_pred_on.sum)
      else SM_Cycles * smsp__sass_thread_inst_executed_op_fadd_pred_on.sum.per_cycle_elapsed
  - name: fmul_instructions
    hidden: true
    expr: >-
      smsp__sass_thread_inst_executed_op_fmul_pred_on.sum
      if has(smsp__sass_thread_inst_executed_op_fmul_pred_on.sum)
      else sm__sass_thread_inst_executed_op_fmul_pred_on.sum
      if has(sm__sass_thread_inst_executed_op_fmul_pred_on.sum)
      else SM_Cycles * smsp__sass_thread_inst_executed_op_fmul_pred_on.sum.per_cycle_elapsed
  - name: ffma_instructions
    hidden: true
    expr: >-
      smsp__sass_thread_inst_executed_op_ffma_pred_on.sum
      if has(smsp__sass_thread_inst_executed_op_ffma_pred_on.sum)
      else sm__sass_thread_inst_executed_op_ffma_pred_on.sum
      if has(sm__sass_thread_inst_executed_op_ffma_pred_on.sum)
      else SM_Cycles * smsp__sass_thread_inst_executed_op_ffma_pred_on.sum.per_cycle_elapsed
      if has(smsp__sass_thread_inst_executed_op_ffma_pred_on.sum.per_cycle_elapsed)
      else SM_Cycles * derived__smsp__sass_thread_inst_executed_op_ffma_pred_on_x2 / 2
  - name: dadd_instructions
    hidden: true
    expr: >-
      smsp__sass_thread_inst_executed_op_dadd_pred_on.sum
      if has(smsp__sass_thread_inst_executed_op_dadd_pred_on.sum)
      else sm__sass_thread_inst_executed_op_dadd_pred_on.sum
      if has(sm__sass_thread_inst_executed_op_dadd_pred_on.sum)
      else SM_Cycles * smsp__sass_thread_inst_executed_op_dadd_pred_on.sum.per_cycle_elapsed
  - name: dmul_instructions
    hidden: true
    expr: >-
      smsp__sass_thread_inst_executed_op_dmul_pred_on.sum
      if has(smsp__sass_thread_inst_executed_op_dmul_pred_on.sum)
      else sm__sass_thread_inst_executed_op_dmul_pred_on.sum
      if has(sm__sass_thread_inst_executed_op_dmul_pred_on.sum)
      else SM_Cycles * smsp__sass_thread_inst_executed_op_dmul_pred_on.sum.per_cycle_elapsed
  - name: dfma_instructions
    hidden: true
    expr: >-
      smsp__sass_thread_inst_executed_op_dfma_pred_on.sum
      if has(smsp__sass_thread_inst_executed_op_dfma_pred_on.sum)
      else sm__sass_thread_inst_executed_op_dfma_pred_on.sum
      if has(sm__sass_thread_inst_executed_op_dfma_pred_on.sum)
      else SM_Cycles * smsp__sass_thread_inst_executed_op_dfma_pred_on.sum.per_cycle_elapsed
      if has(smsp__sass_thread_inst_executed_op_dfma_pred_on.sum.per_cycle_elapsed)
      else SM_Cycles * derived__smsp__sass_thread_inst_executed_op_dfma_pred_on_x2 / 2
