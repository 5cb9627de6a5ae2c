# Also Hygon's Dhyana. Linux takes the same two events for this core's stalled cycles.
attributes: {counters: 6}
constants:
  frontend_stall_cycles: ic_fetch_stall.ic_stall_dq_empty
  backend_stall_cycles: ic_fetch_stall.ic_stall_back_pressure
events:
  - name: ic_fetch_stall.ic_stall_dq_empty
    encoding: event=0x87,umask=0x2
    description: Cycles in which fetch stalled with an empty queue
  - name: ic_fetch_stall.ic_stall_back_pressure
    encoding: event=0x87,umask=0x1
    description: Cycles in which fetch stalled since later stages were full
include: [../metrics/stall-tree.yaml]
