# What is new or changed in Zen 4.
events:
  - name: de_no_dispatch_per_slot.no_ops_from_frontend
    encoding: event=0x1a0,umask=0x1
    description: Slots that the front end left empty
  - name: de_no_dispatch_per_slot.backend_stalls
    encoding: event=0x1a0,umask=0x1e
    description: Slots that the back end could not take
  - name: de_no_dispatch_per_slot.smt_contention
    encoding: event=0x1a0,umask=0x60
    description: Slots that went to the other thread
  - name: de_src_op_disp.all
    encoding: event=0xaa,umask=0x7
    description: Operations dispatched, on right and wrong paths
  - name: ex_ret_ucode_ops
    encoding: event=0x1c2
    description: Retired operations of microcode
  - name: ex_no_retire.not_complete
    encoding: event=0xd6,umask=0x2
    description: Cycles in which the oldest operation was unfinished
  - name: ex_no_retire.load_not_complete
    encoding: event=0xd6,umask=0xa2
    description: Cycles in which that operation was a load
  - name: resyncs_or_nc_redirects
    encoding: event=0x96
    description: Flushes for a cause other than a branch
  - name: ls_dmnd_fills_from_sys.all
    encoding: event=0x43,umask=0xff
    description: Lines that the program's accesses brought into the level 1 data cache
  - name: fp_ret_sse_avx_ops.all
    encoding: event=0x3,umask=0x1f
    description: Floating-point operations
  - name: umc_cas_cmd.rd
    encoding: event=0xa,rdwrmask=0x1
    description: Lines read from DRAM
    attributes: {pmu: amd_umc}
  - name: umc_cas_cmd.wr
    encoding: event=0xa,rdwrmask=0x2
    description: Lines written to DRAM
    attributes: {pmu: amd_umc}
