pmux_add_module(writers text SOURCES callers.c kept.c page.c rows.c text.c totals.c
                LIBRARIES pmux_render)
