pmux_add_module(writers svg SOURCES svg.c LIBRARIES pmux_stacks pmux_render)
