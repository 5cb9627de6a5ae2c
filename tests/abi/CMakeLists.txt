function(add_test_module name source headers)
  add_library(${name} MODULE ${source})
  target_include_directories(${name} PRIVATE ${headers})
  set_target_properties(${name} PROPERTIES PREFIX ""
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/modules)
endfunction()

set(examples ${PROJECT_SOURCE_DIR}/examples)
set(headers ${PROJECT_SOURCE_DIR}/core/include)
# v1/ holds the headers of the first release. They never change.
add_test_module(mock mock.c v1)
add_test_module(markdown ${examples}/writer/markdown.c v1)
add_test_module(recorder recorder.c ${headers})
add_test_module(launches ${examples}/tracing/launches.c ${headers})
add_test_module(wchan ${examples}/sampling/wchan.c ${headers})
add_test_module(ninja ${examples}/importer/ninja.c ${headers})
pmux_add_script_test(third_party.py)
pmux_add_script_test(loader.py)
pmux_add_script_test(abi.py LABELS slow)
