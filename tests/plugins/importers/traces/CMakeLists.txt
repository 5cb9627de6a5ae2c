if(TARGET importers_torch AND TARGET importers_nsys)
  pmux_add_script_test(planted_traces.py)
  pmux_add_script_test(real_traces.py LABELS slow)
endif()
