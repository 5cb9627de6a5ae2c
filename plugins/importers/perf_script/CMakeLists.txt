pmux_find(ZLIB zlib)
pmux_find(JANSSON jansson)
if(ZLIB_FOUND AND JANSSON_FOUND)
  pmux_add_module(importers perf_script
    SOURCES line.c msprof.c perf_script.c stream.c tally.c ../perf_stat/event.c
    LIBRARIES pmux_plugin_common)
endif()
