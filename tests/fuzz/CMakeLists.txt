if(PMUX_SANITIZE MATCHES fuzzer)
  add_executable(fuzz fuzz.c)
  target_link_libraries(fuzz PRIVATE pmux_commands)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
  # It finds its plugins as pmux does.
  set_target_properties(fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endif()
pmux_add_script_test(findings.py)
