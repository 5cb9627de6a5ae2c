pmux_add_workload(phases SOURCES phases.c)
target_compile_options(phases PRIVATE -O2 -g -fno-sanitize=all)
target_link_options(phases PRIVATE -fno-sanitize=all)
pmux_add_script_test(compare.py SERIAL LABELS slow)
