if(NOT TARGET stages_symbols)
  return()
endif()

add_library(hot_library SHARED hot_library.c)
set_target_properties(hot_library PROPERTIES OUTPUT_NAME hot)
pmux_add_workload(hot SOURCES hot.c LIBRARIES hot_library)
pmux_add_workload(hot_fixed SOURCES hot.c LIBRARIES hot_library)
target_link_options(hot_fixed PRIVATE -no-pie)
foreach(target hot hot_fixed hot_library)
  target_compile_options(${target} PRIVATE -O0 -g -fno-sanitize=all)
endforeach()

# Beside other work, context switches take 2 to 3% of a program whose shares are checked.
pmux_add_test(functions SOURCES test_functions.c SERIAL)
add_dependencies(test_functions hot hot_fixed)
