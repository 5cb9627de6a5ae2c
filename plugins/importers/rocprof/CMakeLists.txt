if(TARGET pmux_amd_capture)
  pmux_add_module(importers rocprof SOURCES rocminfo.c rocprof.c LIBRARIES pmux_amd_capture)
endif()
