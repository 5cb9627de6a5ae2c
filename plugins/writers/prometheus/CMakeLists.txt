pmux_add_module(writers prometheus SOURCES prometheus.c)
