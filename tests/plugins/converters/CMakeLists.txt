pmux_add_script_test(x86_captures.py LABELS slow)
pmux_add_script_test(x86_converters.py)
pmux_add_script_test(amd_converters.py)
pmux_add_script_test(mapfiles.py LABELS slow exhaustive)
