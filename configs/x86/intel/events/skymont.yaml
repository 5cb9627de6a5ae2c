# What changed in Skymont.
events:
  - name: TOPDOWN_FE_BOUND.ALL_P
    aliases: [TOPDOWN_FE_BOUND.ALL]
    encoding: event=0x9c,umask=0x1
    description: Slots that the front end left empty
  - name: TOPDOWN_BE_BOUND.ALL_P
    aliases: [TOPDOWN_BE_BOUND.ALL]
    encoding: event=0xa4,umask=0x2
    description: Slots that the back end could not take
  - name: TOPDOWN_RETIRING.ALL_P
    aliases: [TOPDOWN_RETIRING.ALL]
    encoding: event=0xc2,umask=0x2
    description: Slots whose operation retired
