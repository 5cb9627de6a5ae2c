#include "cli/cli.h"

int command_report(int argc, char **argv)
{
    static const struct command_spec command = {
        .usage = "report [OPTIONS] INPUT...",
        .about = "Reports on saved profiles, or on other tools' captures: files or folders, also "
                 "gzipped.\nSeveral inputs are taken as the ranks of one job.",
        .examples = "  pmux report run.pmux -m all -o run.html\n"
                    "  pmux report --cpu AuthenticAMD-25-11 perf-stat.csv\n"
                    "  pmux report --by dispatch --top 10 kernel_trace.csv\n",
        .families =
            OPTIONS_HARDWARE | OPTIONS_SELECTION | OPTIONS_OUTPUT | OPTIONS_REPORT | OPTIONS_SAVE};
    struct options options = {.output = {.stream = stdout}};
    struct pmux_error error;
    int rc = options_parse(&command, NULL, argc, argv, &options, &error);

    if (rc == 0)
        rc = report_inputs(&options, &error);
    options_free(&options);
    return exit_status(rc, &error);
}
