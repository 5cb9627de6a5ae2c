add_library(x86_kernel_rules STATIC simulator/machines.c simulator/rules.c)
target_link_libraries(x86_kernel_rules PUBLIC pmux_support)

# It is preloaded into programs that are not ours, so it must not need the sanitizers' runtime.
add_library(x86_simulator MODULE simulator/machines.c simulator/rules.c simulator/events.c
                                 simulator/calls.c)
target_include_directories(x86_simulator PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(x86_simulator PRIVATE -fno-sanitize=all -U_FORTIFY_SOURCE)
target_link_options(x86_simulator PRIVATE -fno-sanitize=all)
target_link_libraries(x86_simulator PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(x86_simulator PROPERTIES PREFIX "" C_VISIBILITY_PRESET default
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

pmux_add_workload(x86_regions SOURCES regions_workload.c LIBRARIES libpmux ${CMAKE_DL_LIBS})
pmux_add_test(x86_live SOURCES live.c sysroot.c simulator/rules_test.c LIBRARIES x86_kernel_rules)
add_dependencies(test_x86_live x86_simulator x86_regions)

pmux_add_test(x86_builtin SOURCES builtin.c plan.c fit.c LIBRARIES m)

pmux_find(JANSSON jansson)
find_library(PFM_LIBRARY pfm)
if(JANSSON_FOUND AND PFM_LIBRARY)
  pmux_add_test(x86_databases SOURCES encodings.c groups.c plan.c
                LIBRARIES PkgConfig::JANSSON ${PFM_LIBRARY} LABELS slow)
endif()
pmux_add_script_test(models.py)
