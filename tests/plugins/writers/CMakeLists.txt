pmux_add_script_test(flame_graphs.py)
if(TARGET importers_profile)
  pmux_add_test(writers SOURCES formats.c prometheus.c LIBRARIES m)
endif()
