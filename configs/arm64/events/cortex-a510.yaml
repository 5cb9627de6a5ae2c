# The Cortex-A510's causes of stalls.
events:
  - {name: STALL_FRONTEND_CACHE, encoding: event=0xe1,
     description: Front-end stall cycles waiting for the instruction cache}
  - {name: STALL_FRONTEND_TLB, encoding: event=0xe2,
     description: Front-end stall cycles waiting for the TLB}
  - {name: STALL_FRONTEND_PDERR, encoding: event=0xe3,
     description: Front-end stall cycles mending a predecode error}
  - {name: STALL_BACKEND_ILOCK, encoding: event=0xe4,
     description: Back-end stall cycles waiting for an earlier result}
  - {name: STALL_BACKEND_ILOCK_ADDR, aliases: [STALL_BACKEND_ILOCK_AGU], encoding: event=0xe5,
     description: Back-end stall cycles waiting for an address}
  - {name: STALL_BACKEND_ILOCK_VPU, aliases: [STALL_BACKEND_ILOCK_FPU], encoding: event=0xe6,
     description: Back-end stall cycles waiting for a vector or floating-point result}
  - {name: STALL_BACKEND_LD, encoding: event=0xe7,
     description: Back-end stall cycles waiting for a load}
  - {name: STALL_BACKEND_ST, encoding: event=0xe8,
     description: Back-end stall cycles waiting for a store}
  - {name: STALL_BACKEND_LD_CACHE, encoding: event=0xe9,
     description: Back-end stall cycles for a load that missed the cache}
  - {name: STALL_BACKEND_LD_TLB, encoding: event=0xea,
     description: Back-end stall cycles for a load that missed the TLB}
  - {name: STALL_BACKEND_ST_STB, encoding: event=0xeb,
     description: Back-end stall cycles with a full store buffer}
  - {name: STALL_BACKEND_ST_TLB, encoding: event=0xec,
     description: Back-end stall cycles for a store that missed the TLB}
  - {name: STALL_BACKEND_VPU_HAZARD, encoding: event=0xed,
     description: Back-end stall cycles while another core has the shared vector unit}
  - {name: STALL_SLOT_BACKEND_ILOCK, encoding: event=0xee,
     description: Slots left empty while waiting for an earlier result}
