# The first AmpereOne has codes of its own for these.
events:
  - {name: STALL_FRONTEND_TLB, encoding: event=0xd20c,
     description: Front-end stall cycles waiting for the TLB}
  - {name: STALL_BACKEND_TLB, encoding: event=0xd20e,
     description: Back-end stall cycles waiting for the TLB}
