pmux_add_module(writers perfetto SOURCES perfetto.c LIBRARIES pmux_stacks)
