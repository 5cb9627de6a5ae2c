#include "cli/stat.h"

static const struct command_spec command = {
    .usage = "why [OPTIONS] [--] [COMMAND...]",
    .about = "Runs a command once, and says on stderr what took its time, in which function and "
             "line, and\nwhat to try. The evidence follows. With -p, it watches those processes "
             "until the command\nends, or until Ctrl-C.",
    .examples = "  pmux why -- make -j8\n"
                "  pmux why -p 1234 -- sleep 10\n"
                "  pmux why -o run.html --save run.pmux -- ./app\n",
    .families = OPTIONS_HARDWARE | OPTIONS_OUTPUT | OPTIONS_REPORT | OPTIONS_SAVE,
    .own = (const struct option_spec[]){STAT_PROCESS_OPTIONS, {0}},
    .operands_end_options = true};

int command_why(int argc, char **argv)
{
    struct stat_options options = {
        .shared = {.request = {.by = BY_PROCESS | BY_FUNCTION | BY_WAIT, .findings = true}},
        .collect = {.stacks = true}};

    return stat_run(&command, options, argc, argv);
}
