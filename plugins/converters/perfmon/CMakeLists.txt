pmux_find(ZLIB zlib)
pmux_find(JANSSON jansson)
if(ZLIB_FOUND AND JANSSON_FOUND)
  pmux_add_module(converters perfmon
    SOURCES files.c metrics.c names.c perfmon.c spreadsheet.c
    LIBRARIES pmux_vendor)
endif()
