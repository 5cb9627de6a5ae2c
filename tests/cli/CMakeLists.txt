pmux_add_script_test(commands.py)
