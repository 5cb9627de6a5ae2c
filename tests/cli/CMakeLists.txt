pmux_add_script_test(commands.py)
if(TARGET importers_profile)
  pmux_add_test(ranks SOURCES ranks.c LIBRARIES m)
endif()
