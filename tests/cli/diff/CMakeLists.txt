if(TARGET importers_profile)
  pmux_add_test(diff SOURCES diff.c drift.c noise.c LIBRARIES pmux_commands)
endif()
