# v1/ holds the headers of the first release. They never change.
function(add_frozen_module name source)
  add_library(${name} MODULE ${source})
  target_include_directories(${name} PRIVATE v1)
  set_target_properties(${name} PROPERTIES PREFIX ""
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/modules)
endfunction()

add_frozen_module(mock mock.c)
add_frozen_module(markdown ${PROJECT_SOURCE_DIR}/examples/writer/markdown.c)
pmux_add_script_test(loader.py)
pmux_add_script_test(abi.py LABELS slow)
