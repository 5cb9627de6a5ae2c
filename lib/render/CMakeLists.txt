pmux_add_library(pmux_render SOURCES grid.c readable.c records.c LIBRARIES pmux_support)
