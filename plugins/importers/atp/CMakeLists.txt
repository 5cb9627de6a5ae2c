if(TARGET pmux_amd_capture)
  pmux_add_module(importers atp SOURCES atp.c LIBRARIES pmux_amd_capture)
endif()
