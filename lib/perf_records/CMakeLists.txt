pmux_add_library(pmux_perf_records SOURCES decoder.c layout.c queue.c ring.c samples.c
                 LIBRARIES pmux_support)
