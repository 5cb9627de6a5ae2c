# What changed in Zen 6.
events:
  - name: bp_fe_redir.resync
    aliases: [resyncs_or_nc_redirects]
    encoding: event=0x9f,umask=0x1
    description: Flushes for a cause other than a branch
  - name: ls_dmnd_fills_from_sys.all
    encoding: event=0x43,umask=0xdf
    description: Lines that the program's accesses brought into the level 1 data cache
  - name: ls_l1_d_tlb_miss.l2_miss_all
    aliases: [ls_l1_d_tlb_miss.all_l2_miss]
    encoding: event=0x45,umask=0xf0
    description: Page walks for data
