pmux_add_test(core_catalog SOURCES catalog.c match.c ../support/rig.c
              LIBRARIES pmux_core)
