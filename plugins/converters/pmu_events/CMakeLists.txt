if(TARGET pmux_formats)
  pmux_add_module(converters pmu_events
    SOURCES formula.c mapfile.c metrics.c pmu_events.c
    LIBRARIES pmux_convert)
endif()
