if(TARGET importers_perf_data AND TARGET stages_symbols)
  pmux_add_script_test(perf_data.py)
  pmux_add_script_test(perf_record.py SERIAL LABELS slow exhaustive)
endif()
