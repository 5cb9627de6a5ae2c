pmux_add_module(stages demangle SOURCES plugin.c LIBRARIES pmux_demangle)
