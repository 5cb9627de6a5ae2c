pmux_find(PAPI papi)
if(NOT PAPI_FOUND)
  return()
endif()

add_library(papi_two_counters MODULE two_counters.c)
target_link_libraries(papi_two_counters PRIVATE PkgConfig::PAPI)

pmux_add_test(papi SOURCES test_papi.c LIBRARIES PkgConfig::PAPI)
target_compile_definitions(test_papi PRIVATE SHIM="$<TARGET_FILE:papi_two_counters>")
add_dependencies(test_papi papi_two_counters marked)
