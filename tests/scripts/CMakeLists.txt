pmux_add_script_test(lint_layers.py)
pmux_add_script_test(lint_languages.py LABELS slow exhaustive)
