# The command links the same objects: loading a module is a twentieth of a short run.
add_library(pmux_text_writer OBJECT callers.c kept.c page.c rows.c text.c totals.c)
pmux_product(pmux_text_writer)
target_link_libraries(pmux_text_writer PUBLIC pmux_render)
pmux_add_module(writers text LIBRARIES pmux_text_writer)
