pmux_find(ZLIB zlib)
pmux_find(JANSSON jansson)
if(ZLIB_FOUND AND JANSSON_FOUND)
  pmux_add_module(converters pmu_events
    SOURCES formula.c mapfile.c metrics.c pmu_events.c
    LIBRARIES pmux_vendor)
endif()
