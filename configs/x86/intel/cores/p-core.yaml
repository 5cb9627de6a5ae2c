include:
  - {file: ../events/architectural.yaml, lazy: true}
  - ../metrics/p-core-tree.yaml
  - ../metrics/fetch-latency.yaml
  - ../metrics/p-core.yaml
  - ../metrics/tlb.yaml
