pmux_find(JANSSON jansson)
if(NOT JANSSON_FOUND)
  return()
endif()

add_library(arm64_simulated_pmu MODULE simulated_pmu.c)
target_link_libraries(arm64_simulated_pmu PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(arm64_simulated_pmu PROPERTIES
                      PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/lib)

pmux_add_test(arm64 SOURCES captures.c catalogs.c machines.c tables.c
              LIBRARIES PkgConfig::JANSSON m)
add_dependencies(test_arm64 arm64_simulated_pmu)
pmux_add_script_test(cores.py)
