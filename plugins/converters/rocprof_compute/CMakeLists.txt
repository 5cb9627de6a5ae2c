if(TARGET pmux_formats)
  pmux_add_module(converters rocprof_compute SOURCES formula.c panels.c LIBRARIES pmux_convert pmux_yaml)
endif()
