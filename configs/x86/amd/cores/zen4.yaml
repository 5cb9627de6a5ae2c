constants:
  pipeline_width: 6
  empty_frontend_cycles: de_no_dispatch_per_slot.no_ops_from_frontend:c6
include:
  - since-zen4.yaml
  - ../metrics/zen4-level2.yaml
