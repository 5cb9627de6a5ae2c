if(TARGET pmux_amd_capture AND TARGET pmux_database)
  pmux_add_module(importers rocpd SOURCES rocpd.c LIBRARIES pmux_amd_capture pmux_database)
endif()
