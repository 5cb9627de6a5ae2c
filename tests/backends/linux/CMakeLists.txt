# At fixed addresses for breakpoints, and free of a sanitizer's page faults.
pmux_add_workload(exercise SOURCES exercise.c)
pmux_add_workload(refuse_perf SOURCES refuse_perf.c)
foreach(workload exercise refuse_perf)
  target_compile_options(${workload} PRIVATE -fno-sanitize=all)
  target_link_options(${workload} PRIVATE -fno-sanitize=all -static)
endforeach()

pmux_add_test(linux_sets SOURCES sets.c LIBRARIES pmux_core Threads::Threads)
add_dependencies(test_linux_sets backends_linux)
pmux_add_test(linux_stat
  SOURCES counts.c doctor.c live.c stress.c targets.c thread_time.c)
