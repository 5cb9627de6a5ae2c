# Outside this tree: cc -O2 -g heat.c -lpmux -o heat
add_executable(heat heat.c)
target_link_libraries(heat PRIVATE libpmux)
target_compile_options(heat PRIVATE -g)
set_target_properties(heat PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
