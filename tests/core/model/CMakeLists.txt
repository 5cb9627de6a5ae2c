pmux_add_test(core_model SOURCES names.c selection.c ../support/rig.c
              LIBRARIES pmux_core)
