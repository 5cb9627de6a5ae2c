pmux_find(ZSTD libzstd)
if(TARGET pmux_formats AND ZSTD_FOUND)
  pmux_add_module(importers perf_data
    SOURCES events.c features.c perf_data.c records.c totals.c
    LIBRARIES pmux_formats pmux_perf_records PkgConfig::ZSTD)
endif()
