pmux_add_library(pmux_stacks SOURCES tree.c waiter.c writer.c LIBRARIES pmux_support)
