pmux_add_script_test(expressions.py)
pmux_add_script_test(definitions.py)
# A sanitizer takes over malloc, and needs more memory than the cap.
pmux_add_script_test(limits.py LABELS slow)
if(NOT PMUX_SANITIZE)
  add_library(failing_malloc MODULE failing_malloc.c)
  set_target_properties(failing_malloc PROPERTIES C_VISIBILITY_PRESET default
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/lib)
  pmux_add_script_test(faults.py LABELS slow exhaustive)
endif()
