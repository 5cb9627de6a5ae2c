# The parts of level 1, from Gracemont to Darkmont.
events:
  - name: TOPDOWN_FE_BOUND.FRONTEND_LATENCY
    encoding: event=0x71,umask=0x72
    description: Slots in which fetch waited on a miss or a redirect
  - name: TOPDOWN_FE_BOUND.FRONTEND_BANDWIDTH
    encoding: event=0x71,umask=0x8d
    description: Slots in which the decoders delivered too little
  - name: TOPDOWN_BAD_SPECULATION.MISPREDICT
    encoding: event=0x73,umask=0x4
    description: Slots lost to mispredicted branches
  - name: TOPDOWN_BAD_SPECULATION.MACHINE_CLEARS
    encoding: event=0x73,umask=0x3
    description: Slots lost to flushes that no branch caused
  - name: TOPDOWN_BE_BOUND.ALLOC_RESTRICTIONS
    encoding: event=0x74,umask=0x1
    description: Slots lost to rules on which operations can issue together
