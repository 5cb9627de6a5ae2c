# What changed in Zen 3.
events:
  - name: ls_dmnd_fills_from_sys.all
    encoding: event=0x43,umask=0x5f
    description: Lines that the program's accesses brought into the level 1 data cache
  - name: bp_l1_tlb_miss_l2_tlb_miss.all
    encoding: event=0x85,umask=0xf
    description: Page walks for instructions
