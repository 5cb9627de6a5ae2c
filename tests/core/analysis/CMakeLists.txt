pmux_add_test(core_analysis SOURCES feed.c accelerators.c rows.c samples.c sums.c waits.c
              ../support/rig.c
              LIBRARIES pmux_core)
