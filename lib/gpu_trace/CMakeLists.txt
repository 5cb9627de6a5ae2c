pmux_add_library(pmux_gpu_trace SOURCES emit.c trace.c
                 LIBRARIES pmux_gpu_names pmux_nvidia_metrics pmux_support)
