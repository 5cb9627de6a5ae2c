pmux_add_script_test(amd_live.py)
