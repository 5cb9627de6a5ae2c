attributes: {model: Cortex-X925}
constants:
  slots: 10
  frontend_flush_cycles: STALL_FRONTEND_FLUSH
include:
  - ../metrics/slot-tree.yaml
  - ../metrics/stall-causes.yaml
