# For the GPUs that do not count instructions by type of number.
constants:
  counts_matrix: false
metrics:
  - name: Matrix_Utilization
    guid: 5269b9c2-a5c1-d36f-2b0d-cb70477fdc86
    description: Share of the time in which the matrix units worked
    unavailable: ROCm has no counters of matrix work for this GPU
    groups: [matrix]
    usage: percentage
  - name: FLOPs
    guid: dcb292ea-6b19-7aff-b214-d5ae13186a58
    description: Floating-point operations
    unavailable: ROCm has no counters of floating-point work for this GPU
    groups: [roofline]
    usage: items
  - name: FLOPs_Per_Second
    guid: ddf85226-2daf-d486-715c-1484056b72d7
    description: Floating-point operations while the kernels ran
    unavailable: ROCm has no counters of floating-point work for this GPU
    groups: [roofline]
    usage: ratio
  - name: Arithmetic_Intensity
    guid: 897dde3c-dd4a-b84b-e6eb-0bdc61f4c7c3
    description: Floating-point operations for each byte of memory traffic
    unavailable: ROCm has no counters of floating-point work for this GPU
    groups: [roofline]
    usage: ratio
