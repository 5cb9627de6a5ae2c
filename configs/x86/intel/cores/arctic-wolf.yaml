# Intel has published neither this core's width, nor its events for level 2 and for data.
attributes: {counters: 8, fixed_counters: 3}
constants:
  wasted_slots: TOPDOWN_BAD_SPECULATION.ALL_P
  issue_slots:
    TOPDOWN_FE_BOUND.ALL_P + wasted_slots + TOPDOWN_BE_BOUND.ALL_P + TOPDOWN_RETIRING.ALL_P
events:
  - name: TOPDOWN_BAD_SPECULATION.ALL_P
    aliases: [TOPDOWN_BAD_SPECULATION.ALL]
    encoding: event=0x73
    description: Slots lost to a wrong guess
include:
  - {file: ../events/skymont.yaml, lazy: true}
  - {file: ../events/architectural.yaml, lazy: true}
  - ../metrics/e-core-tree.yaml
