# Where Ascend's names differ from Arm's. Both spellings work.
events:
  - {name: BR_MIS_PRED_RETIRED, aliases: [BR__MIS_PRED_RETIRED], encoding: event=0x22,
     description: Mispredicted branches retired}
  - {name: L1D_CACHE_LD, aliases: [L1D_CACHE_RD], encoding: event=0x40, description: L1 data cache accesses for reads}
  - {name: L1D_CACHE_ST, aliases: [L1D_CACHE_WR], encoding: event=0x41, description: L1 data cache accesses for writes}
  - {name: L1D_CACHE_REFILL_LD, aliases: [L1D_CACHE_REFILL_RD], encoding: event=0x42,
     description: L1 data cache refills for reads}
  - {name: L1D_CACHE_REFILL_ST, aliases: [L1D_CACHE_REFILL_WR], encoding: event=0x43,
     description: L1 data cache refills for writes}
  - {name: L2D_CACHE_LD, aliases: [L2D_CACHE_RD], encoding: event=0x50, description: L2 cache accesses for reads}
  - {name: L2D_CACHE_ST, aliases: [L2D_CACHE_WR], encoding: event=0x51, description: L2 cache accesses for writes}
  - {name: L2D_CACHE_REFILL_LD, aliases: [L2D_CACHE_REFILL_RD], encoding: event=0x52,
     description: L2 cache refills for reads}
  - {name: L2D_CACHE_REFILL_ST, aliases: [L2D_CACHE_REFILL_WR], encoding: event=0x53,
     description: L2 cache refills for writes}
  - {name: BUS_ACCESS_LD, aliases: [BUS_ACCESS_RD], encoding: event=0x60, description: Bus accesses for reads}
  - {name: BUS_ACCESS_ST, aliases: [BUS_ACCESS_WR], encoding: event=0x61, description: Bus accesses for writes}
  - {name: MEM_ACCESS_LD, aliases: [MEM_ACCESS_RD], encoding: event=0x66, description: Memory accesses for reads}
  - {name: MEM_ACCESS_ST, aliases: [MEM_ACCESS_WR], encoding: event=0x67, description: Memory accesses for writes}
