pmux_add_script_test(examples.py LABELS slow exhaustive)
