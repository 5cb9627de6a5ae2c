pmux_add_library(pmux_perf_sampling SOURCES sampling.c streams.c pump.c coverage.c decode.c running.c
                 LIBRARIES pmux_perf_event)
