# Before r0p3, STALL_SLOT and STALL_SLOT_FRONTEND count one slot too many in every cycle.
constants:
  phantom_stall_slots: CPU_CYCLES
