# Where Tremont differs from Gracemont.
events:
  - name: TOPDOWN_BAD_SPECULATION.ALL_P
    aliases: [TOPDOWN_BAD_SPECULATION.ALL]
    encoding: event=0x73,umask=0x6
    description: Slots lost to a wrong guess
