pmux_add_test(core_plan SOURCES pack.c plan.c event_list.c ../support/rig.c
              LIBRARIES pmux_core)
