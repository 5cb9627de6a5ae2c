if(TARGET importers_profile)
  pmux_add_test(diff SOURCES diff.c noise.c ${PROJECT_SOURCE_DIR}/cli/diff/judge.c
                LIBRARIES pmux_render m)
endif()
