pmux_add_module(backends arm64
  SOURCES backend.c capacity.c cores.c diagnose.c events.c support.c
  LIBRARIES pmux_perf_sampling pmux_perf_event)
