constants:
  pipeline_width: 8
  empty_frontend_cycles: de_no_dispatch_per_slot.no_ops_from_frontend:c8
include:
  - {file: ../events/zen5.yaml, lazy: true}
  - since-zen4.yaml
  - ../metrics/zen5-level2.yaml
