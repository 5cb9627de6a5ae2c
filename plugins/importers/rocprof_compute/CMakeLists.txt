if(TARGET pmux_amd_capture)
  pmux_add_module(importers rocprof_compute SOURCES sysinfo.c workload.c LIBRARIES pmux_amd_capture)
endif()
