pmux_add_script_test(perf_stat.py)
pmux_add_script_test(amd_captures.py LABELS slow)
pmux_add_script_test(ncu.py)
pmux_add_test(perf_script SOURCES perf_script.c LIBRARIES m)
