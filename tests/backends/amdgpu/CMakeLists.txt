pmux_add_script_test(amd_live.py)
pmux_add_script_test(amd_behavior.py)
pmux_add_script_test(amd_releases.py LABELS slow exhaustive)
