if(TARGET importers_profile)
  pmux_add_test(html SOURCES html.c)
endif()
