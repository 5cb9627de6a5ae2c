# These cores have no slots counter, and a thread's share of the cycles has to be worked out:
#   - With every CPU counted, it is half of the cycles in which either thread ran.
#   - Otherwise a thread has all of the cycles in which it ran alone, and half of the rest.
# A capture that does not say whether SMT was on shows it by the events that it holds.
attributes: {counters: 4, counters_smt_off: 8, fixed_counters: 3}
constants:
  smt_is_off: not smt_on if has(smt_on) else false
  core_wide_cycles: CPU_CLK_UNHALTED.THREAD_ANY if core_wide and not smt_is_off else none
  time_alone: none if smt_is_off or has(core_wide_cycles) else
    CPU_CLK_UNHALTED.ONE_THREAD_ACTIVE / CPU_CLK_UNHALTED.REF_XCLK
  either_thread_cycles: none if smt_is_off or has(time_alone) else CPU_CLK_UNHALTED.THREAD_ANY
  core_cycles: CPU_CLK_UNHALTED.THREAD * (1 + time_alone) / 2 if has(time_alone) else
    CPU_CLK_UNHALTED.THREAD_ANY / 2 if has(either_thread_cycles) or smt_on else
    CPU_CLK_UNHALTED.THREAD
  # Counting both threads takes privilege. Without it, this thread's own recoveries stand in.
  either_thread_recovery: none if smt_is_off else INT_MISC.RECOVERY_CYCLES_ANY
  recovery_cycles: INT_MISC.RECOVERY_CYCLES if smt_is_off else
    either_thread_recovery / 2 if has(either_thread_recovery) else
    estimate(INT_MISC.RECOVERY_CYCLES * core_cycles / CPU_CLK_UNHALTED.THREAD)
  issue_slots: 4 * core_cycles
  frontend_share: IDQ_UOPS_NOT_DELIVERED.CORE / issue_slots
  retiring_share: UOPS_RETIRED.RETIRE_SLOTS / issue_slots
  bad_speculation_share:
    (UOPS_ISSUED.ANY - UOPS_RETIRED.RETIRE_SLOTS + 4 * recovery_cycles) / issue_slots
  backend_share: 1 - frontend_share - (UOPS_ISSUED.ANY + 4 * recovery_cycles) / issue_slots
  fetch_latency_share: 4 * IDQ_UOPS_NOT_DELIVERED.CYCLES_0_UOPS_DELIV.CORE / issue_slots
