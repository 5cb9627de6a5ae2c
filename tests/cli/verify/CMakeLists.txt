add_library(verify_witness MODULE witness.c)
target_link_libraries(verify_witness PRIVATE pmux_support)
set_target_properties(verify_witness PROPERTIES PREFIX "" OUTPUT_NAME witness
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/lib/verify)

if(TARGET helpers_workload AND TARGET importers_profile)
  pmux_add_script_test(verify.py SERIAL)
endif()
