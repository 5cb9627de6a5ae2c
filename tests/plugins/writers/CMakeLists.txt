pmux_add_script_test(stacks.py)
if(TARGET importers_profile)
  pmux_add_test(writers SOURCES formats.c prometheus.c LIBRARIES m)
endif()
