if(NOT TARGET importers_profile)
  return()
endif()

pmux_add_workload(synthesize SOURCES synthesize.c LIBRARIES m ${CMAKE_DL_LIBS})
target_include_directories(synthesize PRIVATE ${PROJECT_SOURCE_DIR}/core/include)
target_compile_definitions(synthesize PRIVATE PROFILE_PLUGIN="$<TARGET_FILE:importers_profile>")
add_dependencies(synthesize importers_profile)

pmux_add_test(profiles SOURCES diff.c formats.c noise.c prometheus.c ranks.c readable.c store.c
                               ${PROJECT_SOURCE_DIR}/cli/diff/judge.c
              LIBRARIES pmux_render m)
target_link_options(test_profiles PRIVATE LINKER:--no-gc-sections)
pmux_add_test(html SOURCES html.c)
target_link_options(test_html PRIVATE LINKER:--no-gc-sections)
