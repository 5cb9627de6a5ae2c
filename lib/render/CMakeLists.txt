pmux_add_library(pmux_render SOURCES findings.c grid.c kernel_name.c readable.c records.c LIBRARIES pmux_support)
