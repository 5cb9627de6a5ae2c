/* The table of subcommands. */
#include "cli/cli.h"

#include <string.h>

static const struct command {
    const char *name, *summary;
    int (*run)(int argc, char **argv);
} commands[] = {
    {"why", "Say what makes a command slow, and where in its code", command_why},
    {"stat", "Measure a command, a process or the machine", command_stat},
    {"report", "Report on saved profiles or other tools' captures", command_report},
    {"compare", "Run two commands in turn, and say which is faster and why", command_compare},
    {"diff", "Compare two saved runs, and fail on a regression", command_diff},
    {"merge", "Join the profiles of ranks and hosts", command_merge},
    {"list", "Show the devices, metrics and counters that there are", command_list},
    {"explain", "Show a metric's formula, inputs and advice", command_explain},
    {"plan", "Show the groups and passes that a run would use", command_plan},
    {"catalog", "Add, list or remove a vendor's metric database", command_catalog},
    {"doctor", "Find what stops counting here, and the smallest fix", command_doctor},
    {"verify", "Check this machine's counters on workloads with known answers", command_verify},
    {"check-backend", "Test a backend against the ABI's contract", command_check_backend},
};

void commands_print_help(FILE *stream)
{
    fputs("pmux finds why a program is slow, from performance counters.\n\n"
          "Usage: pmux COMMAND [OPTIONS]\n\nCommands:\n",
          stream);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(stream, "  %-15s%s\n", commands[i].name, commands[i].summary);
    fputs(
        "\nExamples:\n"
        "  pmux why -- gzip -k big.tar            what took the time, and where?\n"
        "  pmux stat -- ./app                     only count it\n"
        "  pmux stat --save run.pmux -- ./app     keep the raw counts\n"
        "  pmux report run.pmux -o run.html       a page to explore them in\n"
        "\n`pmux COMMAND --help` lists a command's options. `pmux --version` gives the version.\n",
        stream);
}

int command_run(int argc, char **argv)
{
    struct suggestion suggestion = {.wanted = argv[0]};

    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(argv[0], commands[i].name) == 0)
            return commands[i].run(argc, argv);
        suggestion_offer(&suggestion, commands[i].name);
    }
    if (suggestion.best[0])
        say("unknown command '%s'; did you mean '%s'?", argv[0], suggestion.best);
    else
        say("unknown command '%s'; see `pmux --help`", argv[0]);
    return EXIT_TROUBLE;
}
