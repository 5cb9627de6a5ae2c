attributes: {counters: 4}
constants:
  pipeline_width: 4
include:
  - {file: ../events/tremont.yaml, lazy: true}
  - e-core.yaml
