pmux_add_module(writers csv SOURCES csv.c LIBRARIES pmux_render)
