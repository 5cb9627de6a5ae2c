# Any other core has the stalled cycles that its kernel names.
constants:
  frontend_stall_cycles: '`stalled-cycles-frontend`'
  backend_stall_cycles: '`stalled-cycles-backend`'
include: [../metrics/stall-tree.yaml]
