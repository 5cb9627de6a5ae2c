pmux_add_workload(marked SOURCES marked.c LIBRARIES libpmux)
set_target_properties(marked PROPERTIES ENABLE_EXPORTS ON)

set(simulated ${CMAKE_CURRENT_BINARY_DIR}/backends)
add_library(regions_simulated MODULE simulated.c)
target_include_directories(regions_simulated PRIVATE ${PROJECT_SOURCE_DIR}/core/include)
set_target_properties(regions_simulated PROPERTIES PREFIX "" OUTPUT_NAME simulated
                      LIBRARY_OUTPUT_DIRECTORY ${simulated})
configure_file(simulated.yaml ${simulated}/simulated.yaml COPYONLY)

pmux_add_test(regions
  SOURCES test_alone.c test_counters.c test_counts.c test_misuse.c test_stat.c test_store.c
  LIBRARIES pmux_regions)
target_compile_definitions(test_regions PRIVATE SIMULATED="${simulated}")
add_dependencies(test_regions marked regions_simulated)

find_package(OpenMP QUIET COMPONENTS C)
if(OpenMP_C_FOUND)
  pmux_add_workload(marked_openmp SOURCES marked_openmp.c LIBRARIES libpmux OpenMP::OpenMP_C)
  target_compile_definitions(test_regions PRIVATE HAS_OPENMP)
endif()

# These load the library into programs that are built without a sanitizer.
if(NOT PMUX_SANITIZE)
  pmux_add_test(regions_languages SOURCES test_languages.c)
  pmux_add_workload(host SOURCES host.c LIBRARIES libpmux m)
  pmux_add_workload(unloader SOURCES unloader.c LIBRARIES ${CMAKE_DL_LIBS})
  pmux_add_script_test(guest.py)
  pmux_add_workload(busy_edges SOURCES busy_edges.c LIBRARIES libpmux)
  pmux_add_script_test(busy_edges.py)
endif()
