if(TARGET pmux_formats)
  pmux_add_module(importers perf_stat
    SOURCES counts.c dialect.c figures.c groups.c line.c line_json.c line_separated.c
            line_text.c perf_stat.c runs.c spans.c table.c title.c
    LIBRARIES pmux_formats)
endif()
