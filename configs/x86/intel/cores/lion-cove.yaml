# Also Cougar Cove.
attributes: {counters: 10}
constants:
  pipeline_width: 8
  dropped_slots: 0
  microcode_switch_cycles: 3 * IDQ.MS_SWITCHES
include:
  - {file: ../events/lion-cove.yaml, lazy: true}
  - redwood-cove.yaml
