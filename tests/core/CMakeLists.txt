pmux_add_script_test(expressions.py)
pmux_add_script_test(definitions.py)
pmux_add_script_test(names.py)
pmux_add_script_test(verdicts.py)
# A sanitizer takes over malloc, and needs more memory than the cap.
pmux_add_script_test(limits.py LABELS slow)
if(NOT PMUX_SANITIZE)
  add_library(bulk_importer MODULE bulk_importer.c)
  target_include_directories(bulk_importer PRIVATE ${PROJECT_SOURCE_DIR}
                                                   ${PROJECT_SOURCE_DIR}/core/include)
  set_target_properties(bulk_importer PROPERTIES PREFIX "" OUTPUT_NAME bulk
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/lib/bulk)
  pmux_add_script_test(limit_edges.py LABELS slow exhaustive)
  add_library(failing_malloc MODULE failing_malloc.c)
  set_target_properties(failing_malloc PROPERTIES C_VISIBILITY_PRESET default
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/lib)
  pmux_add_script_test(faults.py LABELS slow exhaustive)
endif()
