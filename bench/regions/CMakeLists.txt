pmux_find(PAPI papi)
if(NOT PAPI_FOUND)
  return()
endif()

add_executable(bench_region_pair pair.c)
target_include_directories(bench_region_pair PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(bench_region_pair PRIVATE libpmux PkgConfig::PAPI)
set_target_properties(bench_region_pair PROPERTIES OUTPUT_NAME pair)
