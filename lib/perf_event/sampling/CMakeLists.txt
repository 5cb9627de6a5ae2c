pmux_add_library(pmux_perf_sampling
  SOURCES attributes.c coverage.c events.c pump.c running.c sampling.c streams.c
  LIBRARIES pmux_perf_event pmux_perf_records)
