pmux_add_test(render SOURCES readable.c LIBRARIES pmux_render)
