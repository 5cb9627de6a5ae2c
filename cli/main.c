#include "cli/cli.h"

#include <signal.h>
#include <string.h>

#pragma weak command_check_backend

static const struct command {
    const char *name, *summary;
    int (*run)(int argc, char **argv);
} commands[] = {
    {"stat", "Measure a command, a process or the machine", command_stat},
    {"report", "Report on saved profiles or other tools' captures", command_report},
    {"diff", "Compare two runs, and fail on a regression", command_diff},
    {"merge", "Join the profiles of ranks and hosts", command_merge},
    {"list", "Show the devices, metrics and counters that there are", command_list},
    {"explain", "Show a metric's formula, inputs and advice", command_explain},
    {"plan", "Show the groups and passes that a run would use", command_plan},
    {"catalog", "Add, list or remove a vendor's metric database", command_catalog},
    {"doctor", "Find what stops counting here, and the smallest fix", command_doctor},
    {"check-backend", "Test a backend against the ABI's contract", command_check_backend},
};

static void print_help(FILE *stream)
{
    fputs("pmux finds why a program is slow, from performance counters.\n\n"
          "Usage: pmux COMMAND [OPTIONS]\n\nCommands:\n",
          stream);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(stream, "  %-15s%s\n", commands[i].name, commands[i].summary);
    fputs(
        "\nExamples:\n"
        "  pmux stat -- gzip -k big.tar           where did the time go?\n"
        "  pmux stat --by function -- ./app       and in which functions?\n"
        "  pmux stat --save run.pmux -- ./app     keep the raw counts\n"
        "  pmux report run.pmux -o run.html       a page to explore them in\n"
        "\n`pmux COMMAND --help` lists a command's options. `pmux --version` gives the version.\n",
        stream);
}

static int dispatch(int argc, char **argv)
{
    struct suggestion suggestion = {.wanted = argv[0]};

    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(argv[0], commands[i].name) == 0 && commands[i].run)
            return commands[i].run(argc, argv);
        suggestion_offer(&suggestion, commands[i].name);
    }
    if (suggestion.best[0])
        say("unknown command '%s'; did you mean '%s'?", argv[0], suggestion.best);
    else
        say("unknown command '%s'; see `pmux --help`", argv[0]);
    return EXIT_USAGE;
}

static void ignore(int signal)
{
    (void)signal;
}

/* A handler, unlike SIG_IGN, is not passed on to the command that is measured. */
static void make_an_error_of(int signal)
{
    struct sigaction action;

    if (sigaction(signal, NULL, &action) == 0 && action.sa_handler == SIG_DFL)
        sigaction(signal, &(struct sigaction){.sa_handler = ignore, .sa_flags = SA_RESTART}, NULL);
}

int main(int argc, char **argv)
{
    const char *first = argc > 1 ? argv[1] : "";
    int status = 0;

    make_an_error_of(SIGXFSZ);
    make_an_error_of(SIGPIPE);
    if (argc < 2) {
        print_help(stderr);
        status = EXIT_USAGE;
    } else if (strcmp(first, "help") == 0 && argc > 2) {
        status = dispatch(2, (char *[]){argv[2], "--help", NULL});
    } else if (strcmp(first, "--help") == 0 || strcmp(first, "-h") == 0 ||
               strcmp(first, "help") == 0) {
        print_help(stdout);
    } else if (strcmp(first, "--version") == 0 || strcmp(first, "-V") == 0) {
        printf("pmux %s (ABI %d)\n", PMUX_VERSION, PMUX_ABI_MAJOR);
    } else {
        status = dispatch(argc - 1, argv + 1);
    }
    if (fflush(stdout) != 0 && status == 0) {
        struct pmux_error error;

        status = exit_status(fail_errno(&error, "cannot write to the standard output"), &error);
    }
    return status;
}
