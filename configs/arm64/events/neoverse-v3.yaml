# The Neoverse V3's own events.
events:
  - {name: IMP_L2_CACHE_REFILL_IF, encoding: event=0x108, description: L2 refills for instruction fetches}
  - {name: IMP_L2_CACHE_PREFETCH_LATE, encoding: event=0x10b, description: L2 prefetches that came after the demand}
  - {name: IMP_CT_FLUSH, encoding: event=0x120, description: Pipeline flushes of any cause}
  - {name: IMP_CT_FLUSH_MEM_HAZARD, encoding: event=0x121, description: Pipeline flushes for memory ordering}
  - {name: IMP_CT_FLUSH_BAD_BRANCH, encoding: event=0x122,
     description: Pipeline flushes after something else was taken for a branch}
  - {name: IMP_CT_FLUSH_PREDECODE_ERR, encoding: event=0x123, description: Pipeline flushes after a predecode error}
  - {name: IMP_CT_FLUSH_ISB, encoding: event=0x124, description: Pipeline flushes for an ISB or the like}
  - {name: IMP_CT_FLUSH_OTHER, encoding: event=0x125, description: Pipeline flushes of other causes}
  - {name: IMP_LS_RAR_HAZARD, encoding: event=0x127, description: Reads that wrongly passed an earlier read}
  - {name: IMP_LS_RAW_HAZARD, encoding: event=0x128, description: Reads that wrongly passed an earlier write}
  - {name: IMP_STALL_BACKEND_RENAME_FRF, encoding: event=0x158,
     description: Back-end stall cycles waiting for a flag register}
  - {name: IMP_STALL_BACKEND_RENAME_GRF, encoding: event=0x159,
     description: Back-end stall cycles waiting for a general register}
  - {name: IMP_STALL_BACKEND_RENAME_VRF, encoding: event=0x15a,
     description: Back-end stall cycles waiting for a vector register}
  - {name: IMP_STALL_BACKEND_IQ_SX, encoding: event=0x15c,
     description: Back-end stall cycles waiting for the simple integer queue}
  - {name: IMP_STALL_BACKEND_IQ_MX, encoding: event=0x15d,
     description: Back-end stall cycles waiting for the complex integer queue}
  - {name: IMP_STALL_BACKEND_IQ_LS, encoding: event=0x15e,
     description: Back-end stall cycles waiting for the load and store queue}
  - {name: IMP_STALL_BACKEND_IQ_VX, encoding: event=0x15f,
     description: Back-end stall cycles waiting for the vector queue}
  - {name: IMP_STALL_BACKEND_MCQ, encoding: event=0x160,
     description: Back-end stall cycles waiting for the commit queue}
  - {name: IMP_NEAR_CAS, encoding: event=0x17b, description: Compare-and-swaps done in the core's own cache}
  - {name: IMP_NEAR_CAS_PASS, encoding: event=0x17c,
     description: Compare-and-swaps that succeeded in the core's own cache}
  - {name: IMP_L2_CHI_RX_CBUSY_0, encoding: event=0x198, description: Interconnect replies with busy level 0}
  - {name: IMP_L2_CHI_RX_CBUSY_1, encoding: event=0x199, description: Interconnect replies with busy level 1}
  - {name: IMP_L2_CHI_RX_CBUSY_2, encoding: event=0x19a, description: Interconnect replies with busy level 2}
  - {name: IMP_L2_CHI_RX_CBUSY_3, encoding: event=0x19b, description: Interconnect replies with busy level 3}
  - {name: IMP_L2_CHI_RX_CBUSY_MT, encoding: event=0x19c,
     description: Interconnect replies whose sender serves several cores}
  - {name: IMP_L2D_CACHE_L1HWPRF, encoding: event=0x1b8, description: L2 accesses by the L1 prefetcher}
  - {name: IMP_L2D_CACHE_REFILL_L1HWPRF, encoding: event=0x1b9, description: L2 refills for the L1 prefetcher}
