pmux_add_library(pmux_perf_event
  SOURCES access.c counter.c generic.c pmu.c quiet_read.c residency.c set.c set_read.c silence.c
          syntax.c threads.c tracepoint.c user_read.c
  LIBRARIES pmux_proc pmux_support)
