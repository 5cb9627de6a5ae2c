# At fixed addresses for breakpoints, and free of a sanitizer's page faults.
pmux_add_workload(exercise SOURCES exercise.c)
pmux_add_workload(refuse_perf SOURCES refuse_perf.c)
pmux_add_workload(random_tree SOURCES random_tree.c)
foreach(workload exercise refuse_perf random_tree)
  target_compile_options(${workload} PRIVATE -fno-sanitize=all)
  target_link_options(${workload} PRIVATE -fno-sanitize=all -static)
endforeach()

pmux_add_workload(planted SOURCES planted.c)
target_compile_options(planted PRIVATE -O2 -g -fomit-frame-pointer -fno-sanitize=all)
target_link_options(planted PRIVATE -fno-sanitize=all)

pmux_add_test(linux_sets SOURCES sets.c LIBRARIES pmux_core Threads::Threads)
add_dependencies(test_linux_sets backends_linux)
pmux_add_test(linux_stat
  SOURCES counts.c doctor.c live.c stress.c targets.c thread_time.c)
pmux_add_script_test(random_trees.py SERIAL LABELS slow)
pmux_add_script_test(random_trees_all.py SERIAL LABELS slow exhaustive)
pmux_add_script_test(accounts.py)
pmux_add_script_test(wall_time.py SERIAL LABELS slow)
pmux_add_script_test(wall_time_all.py SERIAL LABELS slow exhaustive)
pmux_add_workload(waiting_regions SOURCES waiting_regions.c LIBRARIES libpmux)
pmux_add_script_test(region_waits.py SERIAL LABELS slow)
