pmux_add_library(pmux_gpu_records SOURCES allocations.c join.c LIBRARIES pmux_support)
