cmake_minimum_required(VERSION 3.18)
project(pmux VERSION 1.0.0 LANGUAGES C
        DESCRIPTION "Performance counter collector for CPUs and accelerators")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
option(PMUX_STRICT "Treat the source's warnings as errors" OFF)
option(PMUX_TESTS "Build the tests, where Criterion is found" ON)
option(PMUX_BENCH "Build the benchmarks' programs" OFF)
set(PMUX_SANITIZE "" CACHE STRING "Sanitizers to build with, as -fsanitize takes them")

include(cmake/Targets.cmake)

pmux_add_each_subdirectory(lib)
pmux_add_subdirectories(core cli)
pmux_add_each_subdirectory(backends)
pmux_add_each_subdirectory(plugins)
pmux_add_subdirectories(bindings examples packaging)

# The build tree is laid out like an installation, so that pmux works in place.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/pmux)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/configs ${PROJECT_BINARY_DIR}/share/pmux/configs SYMBOLIC)
install(DIRECTORY configs DESTINATION share/pmux)

if(PMUX_BENCH)
  pmux_add_each_subdirectory(bench)
endif()
if(PMUX_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
