attributes: {counters: 6}
include:
  - {file: ../events/zen.yaml, lazy: true}
  - ../metrics/memory.yaml
  - ../../flops.yaml
