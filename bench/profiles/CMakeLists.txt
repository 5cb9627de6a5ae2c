if(NOT TARGET importers_profile)
  return()
endif()

add_executable(bench_synthesize ${PROJECT_SOURCE_DIR}/tests/support/synthesize.c)
target_link_libraries(bench_synthesize PRIVATE m ${CMAKE_DL_LIBS})
target_include_directories(bench_synthesize PRIVATE ${PROJECT_SOURCE_DIR}/core/include)
target_compile_definitions(bench_synthesize PRIVATE
                           PROFILE_PLUGIN="$<TARGET_FILE:importers_profile>")
