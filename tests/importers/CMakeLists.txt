pmux_add_script_test(perf_stat.py)
