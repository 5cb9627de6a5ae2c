# Also Darkmont.
constants:
  pipeline_width: 8
include:
  - {file: ../events/skymont.yaml, lazy: true}
  - crestmont.yaml
