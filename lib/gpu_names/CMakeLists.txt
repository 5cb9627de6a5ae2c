pmux_add_library(pmux_gpu_names SOURCES marks.c)
