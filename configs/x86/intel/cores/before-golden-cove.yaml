# These cores do not count level 2 in slots, so level 1 is divided in the ratio of other events.
constants:
  mispredict_share: bad_speculation_share * BR_MISP_RETIRED.ALL_BRANCHES /
    (BR_MISP_RETIRED.ALL_BRANCHES + MACHINE_CLEARS.COUNT)
  memory_share: backend_share * (CYCLE_ACTIVITY.STALLS_MEM_ANY + EXE_ACTIVITY.BOUND_ON_STORES) /
    (CYCLE_ACTIVITY.STALLS_TOTAL + EXE_ACTIVITY.1_PORTS_UTIL +
     retiring_share * EXE_ACTIVITY.2_PORTS_UTIL + EXE_ACTIVITY.BOUND_ON_STORES)
include:
  - {file: ../events/before-golden-cove.yaml, lazy: true}
