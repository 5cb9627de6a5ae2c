pmux_add_module(writers json SOURCES json.c LIBRARIES pmux_render)
