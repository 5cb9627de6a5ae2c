constants:
  backend_share: counted_backend_share + 5 * INT_MISC.CLEARS_COUNT / issue_slots
  fetch_latency_share:
    (5 * IDQ_UOPS_NOT_DELIVERED.CYCLES_0_UOPS_DELIV.CORE - dropped_slots) / issue_slots
  heavy_share: IDQ.MS_UOPS * UOPS_RETIRED.SLOTS / UOPS_ISSUED.ANY / issue_slots +
    retiring_share * (UOPS_DECODED.DEC0 - UOPS_DECODED.DEC0:c1) / IDQ.MITE_UOPS
  unknown_branch_cycles: 10 * BACLEARS.ANY
  microcode_switch_cycles: 3 * IDQ.MS_SWITCHES
include:
  - {file: ../events/icelake.yaml, lazy: true}
  - before-golden-cove.yaml
  - since-icelake.yaml
