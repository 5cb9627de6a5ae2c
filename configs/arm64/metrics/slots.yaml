# Level 1 as the Server Base System Architecture defines it, for any core that counts slots. It
# leaves the cost of a flush with the stalls, so it needs no count of mispredictions.
constants:
  slots: {value: null, description: The issue width of the core}
  phantom_stall_slots: 0
metrics:
  - name: sbsa_frontend_bound
    expr: 100 * (STALL_SLOT_FRONTEND - phantom_stall_slots) / (slots * CPU_CYCLES)
    unit: '%'
    description: Slots left empty by the front end
    groups: [sbsa]
    range: [0, 100]
  - name: sbsa_bad_speculation
    expr: 100 * (1 - OP_RETIRED / OP_SPEC) * issuing_share
    unit: '%'
    description: Slots that issued an operation which never retired
    groups: [sbsa]
    range: [0, 100]
  - name: sbsa_retiring
    expr: 100 * OP_RETIRED / OP_SPEC * issuing_share
    unit: '%'
    description: Slots that issued an operation which retired
    groups: [sbsa]
    range: [0, 100]
  - name: sbsa_backend_bound
    expr: 100 * STALL_SLOT_BACKEND / (slots * CPU_CYCLES)
    unit: '%'
    description: Slots that the back end could not take
    groups: [sbsa]
    range: [0, 100]
  - name: issuing_share
    expr: 1 - (STALL_SLOT - phantom_stall_slots) / (slots * CPU_CYCLES)
    description: Fraction of the slots that issued an operation
    hidden: true
