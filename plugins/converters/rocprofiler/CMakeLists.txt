if(TARGET pmux_formats)
  pmux_add_module(converters rocprofiler SOURCES rocprofiler.c LIBRARIES pmux_convert pmux_yaml)
endif()
