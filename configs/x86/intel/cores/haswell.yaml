constants:
  fetch_latency_share:
    4 * min(CPU_CLK_UNHALTED.THREAD, IDQ_UOPS_NOT_DELIVERED.CYCLES_0_UOPS_DELIV.CORE) / issue_slots
  mispredict_share: bad_speculation_share * BR_MISP_RETIRED.ALL_BRANCHES /
    (BR_MISP_RETIRED.ALL_BRANCHES + MACHINE_CLEARS.COUNT)
  # The back end is divided as the cycles are in which it executed nothing, or too little.
  is_fast: INST_RETIRED.ANY / CPU_CLK_UNHALTED.THREAD > 1.8
  load_stall_cycles: min(CPU_CLK_UNHALTED.THREAD, CYCLE_ACTIVITY.STALLS_LDM_PENDING)
  idle_cycles: min(CPU_CLK_UNHALTED.THREAD, CYCLE_ACTIVITY.CYCLES_NO_EXECUTE)
  underused_cycles:
    (UOPS_EXECUTED.CORE:c1 - (UOPS_EXECUTED.CORE:c3 if is_fast else UOPS_EXECUTED.CORE:c2)) /
    (1 if smt_is_off else 2)
  memory_share: backend_share * (load_stall_cycles + RESOURCE_STALLS.SB) /
    (idle_cycles + underused_cycles + RESOURCE_STALLS.SB -
     (RS_EVENTS.EMPTY_CYCLES if fetch_latency_share > 0.1 else 0))
  heavy_share: retiring_share * IDQ.MS_UOPS / UOPS_ISSUED.ANY
  icache_miss_cycles: ICACHE.IFDATA_STALL
  itlb_miss_cycles: 14 * ITLB_MISSES.STLB_HIT + ITLB_MISSES.WALK_DURATION
  resteer_cycles: 12 * (BR_MISP_RETIRED.ALL_BRANCHES + MACHINE_CLEARS.COUNT + BACLEARS.ANY)
  microcode_switch_cycles: 2 * IDQ.MS_SWITCHES
include:
  - {file: ../events/haswell.yaml, lazy: true}
  - before-icelake.yaml
  - p-core.yaml
