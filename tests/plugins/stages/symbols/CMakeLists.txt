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
  target_link_options(${target} PRIVATE -fno-sanitize=all)
endforeach()

# Beside other work, context switches take 2 to 3% of a program whose shares are checked.
pmux_add_test(functions SOURCES test_functions.c SERIAL)
add_dependencies(test_functions hot hot_fixed)

pmux_add_workload(callers SOURCES callers.c)
pmux_add_workload(callers_with_pointers SOURCES callers.c)
target_compile_options(callers PRIVATE -O2 -fomit-frame-pointer)
target_compile_options(callers_with_pointers PRIVATE -O0 -fno-omit-frame-pointer)
foreach(target callers callers_with_pointers)
  target_compile_options(${target} PRIVATE -g -fno-builtin -fno-sanitize=all)
  target_link_options(${target} PRIVATE -fno-sanitize=all LINKER:--build-id)
endforeach()

# A reader that others keep from the CPU loses samples.
pmux_add_script_test(unwinding.py SERIAL)
pmux_add_script_test(frame_names.py SERIAL)
pmux_add_script_test(real_programs.py SERIAL LABELS slow exhaustive)
