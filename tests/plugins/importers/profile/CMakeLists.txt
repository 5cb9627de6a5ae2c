if(TARGET importers_profile)
  pmux_add_test(profile SOURCES store.c LIBRARIES m)
endif()
