if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|aarch64)$")
  message(STATUS "no loops for ${CMAKE_SYSTEM_PROCESSOR}: leaving out the workloads of pmux verify")
  return()
endif()

add_executable(helpers_workload main.c loops_aarch64.c loops_x86_64.c)
pmux_product(helpers_workload)
target_link_libraries(helpers_workload PRIVATE libpmux)
set_target_properties(helpers_workload PROPERTIES OUTPUT_NAME workload
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/pmux/helpers
                      BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN/../..)
install(TARGETS helpers_workload RUNTIME DESTINATION lib/pmux/helpers)
