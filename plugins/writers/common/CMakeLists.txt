pmux_add_library(writers_common SOURCES grid.c readable.c records.c LIBRARIES pmux_support)
