if(TARGET pmux_database)
  pmux_add_module(importers nsys SOURCES nsys.c tables.c LIBRARIES pmux_database pmux_gpu_trace)
endif()
