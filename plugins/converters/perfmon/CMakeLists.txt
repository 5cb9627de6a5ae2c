if(TARGET pmux_formats)
  pmux_add_module(converters perfmon
    SOURCES files.c metrics.c names.c perfmon.c spreadsheet.c
    LIBRARIES pmux_convert)
endif()
