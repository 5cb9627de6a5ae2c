if(TARGET pmux_amd_capture)
  pmux_add_module(importers rocprof_json SOURCES results.c scanner.c LIBRARIES pmux_amd_capture)
endif()
