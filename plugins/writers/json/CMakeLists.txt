pmux_add_module(writers json SOURCES json.c LIBRARIES writers_common)
