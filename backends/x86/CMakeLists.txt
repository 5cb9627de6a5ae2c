pmux_add_module(backends x86
  SOURCES backend.c boxes.c capacity.c core.c cpu.c diagnose.c encoding.c fit.c machine.c
          matching.c names.c precision.c terms.c trust.c uncore.c uncore_set.c
  LIBRARIES pmux_perf_sampling)
