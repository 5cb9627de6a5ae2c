pmux_add_script_test(amd_captures.py LABELS slow)
pmux_add_script_test(amd_converters.py)
pmux_add_script_test(amd_live.py)
