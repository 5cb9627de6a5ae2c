if(TARGET importers_profile)
  pmux_add_test(profile SOURCES store.c round_trip.c LIBRARIES m ${CMAKE_DL_LIBS})
  pmux_add_script_test(profile_format.py)
endif()
