# The AmpereOne's flushes and causes of stalls.
events:
  - {name: GPC_FLUSH, encoding: event=0x120, description: Pipeline flushes of any cause}
  - {name: GPC_FLUSH_MEM_FAULT, encoding: event=0x121,
     description: Pipeline flushes for memory ordering}
  - {name: STALL_FRONTEND_CACHE, encoding: event=0xd20b,
     description: Front-end stall cycles waiting for the instruction cache}
  - {name: STALL_BACKEND_CACHE, encoding: event=0xd20d,
     description: Back-end stall cycles waiting for the data cache}
  - {name: STALL_BACKEND_RESOURCE, encoding: event=0xd20f,
     description: Back-end stall cycles waiting for a part of the core}
