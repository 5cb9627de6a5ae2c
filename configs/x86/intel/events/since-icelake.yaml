# Events that every P-core from Ice Lake on encodes alike.
events:
  - name: INST_RETIRED.PREC_DIST
    encoding: event=0x0,umask=0x1
    description: Instructions retired, with samples spread evenly over them
    attributes: {counters: fixed0}
  - name: TOPDOWN.SLOTS_P
    encoding: event=0xa4,umask=0x1
    description: Issue slots, on a general counter
  - name: TOPDOWN.BACKEND_BOUND_SLOTS
    encoding: event=0xa4,umask=0x2
    description: Slots that the back end could not take
  - name: UOPS_RETIRED.SLOTS
    encoding: event=0xc2,umask=0x2
    description: Slots whose operation retired
