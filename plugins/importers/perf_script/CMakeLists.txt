if(TARGET pmux_formats)
  pmux_add_module(importers perf_script
    SOURCES frame.c heading.c msprof.c perf_script.c stream.c tally.c
    LIBRARIES pmux_formats)
endif()
