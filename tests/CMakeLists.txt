pmux_find(CRITERION criterion)
if(NOT CRITERION_FOUND)
  return()
endif()

add_library(test_support STATIC support/run.c)
target_link_libraries(test_support PUBLIC pmux_support PkgConfig::CRITERION)
target_compile_definitions(test_support PUBLIC SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                               BUILD_DIR="${PROJECT_BINARY_DIR}")

# pmux_add_test(NAME SOURCES ... [LIBRARIES ...] [LABELS ...] [SERIAL]) builds tests/bin/test_NAME.
# SERIAL is for tests that need the CPUs to themselves. The label "slow" keeps a test out of the
# sanitizer pass, and "exhaustive" out of scripts/test unless it is asked for.
function(pmux_add_test name)
  cmake_parse_arguments(ARG "SERIAL" "" "SOURCES;LIBRARIES;LABELS" ${ARGN})
  add_executable(test_${name} ${ARG_SOURCES})
  target_link_libraries(test_${name} PRIVATE ${ARG_LIBRARIES} test_support)
  set_target_properties(test_${name} PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  # Criterion finds its tests in sections that nothing refers to.
  target_link_options(test_${name} PRIVATE LINKER:--no-gc-sections)
  add_test(NAME ${name} COMMAND test_${name} --jobs 1 --verbose --color=never)
  set_tests_properties(${name} PROPERTIES LABELS "${ARG_LABELS}" RUN_SERIAL ${ARG_SERIAL}
                       TIMEOUT 600 FAIL_REGULAR_EXPRESSION "^.====. Synthesis: Tested: 0 ")
endfunction()

# pmux_add_script_test(FILE.py [LABELS ...] [SERIAL]) runs a file of tests that use support/harness.py.
# The system's Python comes first, since it is the one that has the distribution's modules.
find_program(PYTHON python3 HINTS /usr/bin)
function(pmux_add_script_test file)
  cmake_parse_arguments(ARG "SERIAL" "" "LABELS" ${ARGN})
  get_filename_component(name ${file} NAME_WE)
  if(PYTHON)
    add_test(NAME ${name} COMMAND ${PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${file})
    set_tests_properties(${name} PROPERTIES LABELS "${ARG_LABELS}" RUN_SERIAL ${ARG_SERIAL}
                         TIMEOUT 600 ENVIRONMENT
                         "PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support;PMUX_BUILD=${PROJECT_BINARY_DIR};PMUX_SANITIZE=${PMUX_SANITIZE}")
  endif()
endfunction()

# pmux_add_browser_test(FILE.py) runs a file of tests that use support/browser.py in Chromium, and
# as NAME_firefox, which only CI runs, in Firefox.
function(pmux_add_browser_test file)
  get_filename_component(name ${file} NAME_WE)
  pmux_add_script_test(${file} LABELS slow)
  if(PYTHON)
    get_test_property(${name} ENVIRONMENT environment)
    add_test(NAME ${name}_firefox COMMAND ${PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${file})
    set_tests_properties(${name}_firefox PROPERTIES LABELS "slow;exhaustive" TIMEOUT 600
                         ENVIRONMENT "${environment};PMUX_BROWSER=firefox")
  endif()
endfunction()

# pmux_add_workload(NAME SOURCES ... [LIBRARIES ...]) builds tests/bin/NAME, for tests to measure.
function(pmux_add_workload name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(${name} ${ARG_SOURCES})
  target_link_libraries(${name} PRIVATE ${ARG_LIBRARIES} Threads::Threads)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
endfunction()

pmux_add_each_subdirectory(${CMAKE_CURRENT_SOURCE_DIR})
