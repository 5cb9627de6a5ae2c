metrics:
  - name: FLOPs
    expr: floating_point_operations
    description: Floating-point operations. A fused multiply-add is two; x87 and AMX are left out
    groups: [flops]
    type: uint64
  - name: GFLOPs
    expr: floating_point_operations / duration_time
    unit: GFLOP/s
    description: Floating-point operations per elapsed time
    groups: [flops]
