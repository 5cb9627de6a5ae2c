pmux_add_test(core_expr SOURCES engine.c formulas.c properties.c LIBRARIES pmux_core)
