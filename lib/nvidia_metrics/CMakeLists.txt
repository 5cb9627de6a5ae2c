pmux_add_library(pmux_nvidia_metrics SOURCES behavior.c)
