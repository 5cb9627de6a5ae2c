if(NOT TARGET cupti_headers)
  message(STATUS "CUPTI not found: leaving out the tests of the nvidia backend")
  return()
endif()

# It takes the driver's name, and is preloaded to take the place of CUPTI's calls that need a GPU.
add_library(simulated_cuda SHARED simulated/driver.c simulated/counters.c simulated/tracing.c)
target_include_directories(simulated_cuda PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(simulated_cuda PUBLIC cupti_headers ${CMAKE_DL_LIBS})
set_target_properties(simulated_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1
                      C_VISIBILITY_PRESET default
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/lib)
pmux_add_workload(cuda_work SOURCES work.c LIBRARIES simulated_cuda libpmux)
pmux_add_workload(cuda_steps SOURCES steps.c LIBRARIES simulated_cuda)
target_include_directories(cuda_steps PRIVATE ${PROJECT_SOURCE_DIR})
pmux_add_script_test(nvidia_live.py LABELS slow)
pmux_add_script_test(nvidia_behavior.py SERIAL LABELS slow)
pmux_add_script_test(nvidia_chips.py LABELS slow exhaustive)
