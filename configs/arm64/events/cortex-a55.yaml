# The codes from 0xC0 up of the Cortex-A55, on which the Ascend CPUs are built.
events:
  - {name: L3D_CACHE_REFILL_PREFETCH, encoding: event=0xc0, description: L3 lines that the prefetcher brought in}
  - {name: L2D_CACHE_REFILL_PREFETCH, encoding: event=0xc1,
     description: Lines that the prefetcher brought into a shared L2; 0 with a private L2}
  - {name: L1D_CACHE_REFILL_PREFETCH, encoding: event=0xc2, description: L1 data lines that the prefetcher brought in}
  - {name: L2D_WS_MODE, encoding: event=0xc3, description: Cycles in which streamed writes bypassed the L2}
  - {name: L1D_WS_MODE_ENTRY, encoding: event=0xc4, description: Switches to write streaming}
  - {name: L1D_WS_MODE, encoding: event=0xc5, description: Cycles in which streamed writes bypassed the L1}
  - {name: PREDECODE_ERROR, encoding: event=0xc6, description: Instructions that were predecoded wrongly}
  - {name: L3D_WS_MODE, encoding: event=0xc7, description: Cycles in which streamed writes bypassed the L3}
  - {name: BR_COND_PRED, encoding: event=0xc9, description: Conditional branches that the predictor handled}
  - {name: BR_INDIRECT_MIS_PRED, encoding: event=0xca,
     description: Indirect branches whose direction or target was mispredicted}
  - {name: BR_INDIRECT_ADDR_MIS_PRED, encoding: event=0xcb,
     description: Taken indirect branches whose target was mispredicted}
  - {name: BR_COND_MIS_PRED, encoding: event=0xcc, description: Conditional branches whose direction was mispredicted}
  - {name: BR_INDIRECT_ADDR_PRED, encoding: event=0xcd,
     description: Taken indirect branches whose target had to be predicted}
  - {name: BR_RETURN_ADDR_PRED, encoding: event=0xce, description: Returns whose target had to be predicted}
  - {name: BR_RETURN_ADDR_MIS_PRED, encoding: event=0xcf, description: Returns whose target was mispredicted}
  - {name: L2D_LLWALK_TLB, encoding: event=0xd0, description: Look-ups in the walk cache for the last page table level}
  - {name: L2D_LLWALK_TLB_REFILL, encoding: event=0xd1,
     description: Misses in the walk cache for the last page table level}
  - {name: L2D_L2WALK_TLB, encoding: event=0xd2, description: Look-ups in the walk cache for page table level 2}
  - {name: L2D_L2WALK_TLB_REFILL, encoding: event=0xd3, description: Misses in the walk cache for page table level 2}
  - {name: L2D_S2_TLB, encoding: event=0xd4, description: Look-ups in the cache of stage 2 translations}
  - {name: L2D_S2_TLB_REFILL, encoding: event=0xd5, description: Misses in the cache of stage 2 translations}
  - {name: L2D_CACHE_STASH_DROPPED, encoding: event=0xd6,
     description: Requests to stash a line in the L2 that found no room}
  - {name: STALL_FRONTEND_CACHE, encoding: event=0xe1,
     description: Front-end stall cycles waiting for an instruction cache miss}
  - {name: STALL_FRONTEND_TLB, encoding: event=0xe2, description: Front-end stall cycles waiting for a TLB miss}
  - {name: STALL_FRONTEND_PDERR, encoding: event=0xe3,
     description: Front-end stall cycles spent mending a predecode error}
  - {name: STALL_BACKEND_ILOCK, encoding: event=0xe4, description: Back-end stall cycles waiting for an earlier result}
  - {name: STALL_BACKEND_ILOCK_AGU, encoding: event=0xe5,
     description: Back-end stall cycles waiting for the operand of an address}
  - {name: STALL_BACKEND_ILOCK_FPU, encoding: event=0xe6,
     description: Back-end stall cycles waiting for a floating-point or SIMD result}
  - {name: STALL_BACKEND_LD, encoding: event=0xe7, description: Back-end stall cycles waiting for a load}
  - {name: STALL_BACKEND_ST, encoding: event=0xe8, description: Back-end stall cycles waiting for a store}
  - {name: STALL_BACKEND_LD_CACHE, encoding: event=0xe9,
     description: Back-end stall cycles waiting for a load that missed the cache}
  - {name: STALL_BACKEND_LD_TLB, encoding: event=0xea,
     description: Back-end stall cycles waiting for a load that missed the TLB}
  - {name: STALL_BACKEND_ST_STB, encoding: event=0xeb,
     description: Back-end stall cycles waiting for room in the store buffer}
  - {name: STALL_BACKEND_ST_TLB, encoding: event=0xec,
     description: Back-end stall cycles waiting for a store that missed the TLB}
