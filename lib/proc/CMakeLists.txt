pmux_add_library(pmux_proc SOURCES tasks.c LIBRARIES pmux_support)
