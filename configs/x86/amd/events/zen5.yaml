# What changed in Zen 5.
events:
  - name: bp_redirects.resync
    aliases: [resyncs_or_nc_redirects]
    encoding: event=0x9f,umask=0x1
    description: Flushes for a cause other than a branch
  - name: fp_ret_sse_avx_ops.all
    encoding: event=0x3,umask=0xf
    description: Floating-point operations
