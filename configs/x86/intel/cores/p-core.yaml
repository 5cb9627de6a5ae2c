constants:
  double_512_instructions: 0
  single_512_instructions: 0
include:
  - {file: ../events/architectural.yaml, lazy: true}
  - {file: ../events/p-core.yaml, lazy: true}
  - ../metrics/p-core-tree.yaml
  - ../metrics/p-core.yaml
  - ../metrics/tlb.yaml
  - ../../flops.yaml
