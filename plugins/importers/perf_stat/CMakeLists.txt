pmux_find(ZLIB zlib)
pmux_find(JANSSON jansson)
if(ZLIB_FOUND AND JANSSON_FOUND)
  pmux_add_module(importers perf_stat
    SOURCES event.c groups.c line.c line_json.c line_separated.c line_text.c perf_stat.c table.c
    LIBRARIES pmux_plugin_common)
endif()
