pmux_add_module(writers folded SOURCES folded.c LIBRARIES pmux_stacks)
