# Events from Zen 2 on. The files of later cores replace a few.
events:
  - name: ls_not_halted_cyc
    encoding: event=0x76
    description: Cycles in which this thread ran
  - name: ex_ret_instr
    encoding: event=0xc0
    description: Instructions retired
  - name: ex_ret_ops
    encoding: event=0xc1
    description: Operations retired
  - name: ex_ret_brn
    encoding: event=0xc2
    description: Branches retired
  - name: ex_ret_brn_misp
    encoding: event=0xc3
    description: Mispredicted branches retired
  - name: ls_dispatch.all
    encoding: event=0x29,umask=0x7
    description: Loads and stores dispatched
  - name: ls_dmnd_fills_from_sys.all
    encoding: event=0x43,umask=0x5b
    description: Lines that the program's accesses brought into the level 1 data cache
  - name: ls_dmnd_fills_from_sys.dram_io_all
    encoding: event=0x43,umask=0x48
    description: Those of them that came from DRAM or a device
  - name: ls_l1_d_tlb_miss.all_l2_miss
    encoding: event=0x45,umask=0xf0
    description: Page walks for data
  - name: bp_l1_tlb_miss_l2_tlb_miss.all
    encoding: event=0x85,umask=0x7
    description: Page walks for instructions
  - name: ic_cache_fill_l2
    encoding: event=0x82
    description: Lines that the instruction cache took from level 2
  - name: ic_cache_fill_sys
    encoding: event=0x83
    description: Lines that the instruction cache took from beyond level 2
  - name: l2_cache_req_stat.ic_dc_miss_in_l2
    encoding: event=0x64,umask=0x9
    description: Requests of the level 1 caches that missed level 2
  - name: fp_ret_sse_avx_ops.all
    encoding: event=0x3,umask=0xf
    description: Floating-point operations
