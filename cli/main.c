#include "cli/cli.h"
#include "cli/heap.h"
#include "cli/pack/packed.h"

#include <signal.h>
#include <string.h>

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

    heap_prepare();
    yaml_packed_use(&packed_configs);
    loader_link_plugin("writers", "text", pmux_plugin_entry(NULL));
    make_an_error_of(SIGXFSZ);
    make_an_error_of(SIGPIPE);
    if (argc < 2) {
        commands_print_help(stderr);
        status = EXIT_TROUBLE;
    } else if (strcmp(first, "help") == 0 && argc > 2) {
        status = command_run(2, (char *[]){argv[2], "--help", NULL});
    } else if (strcmp(first, "--help") == 0 || strcmp(first, "-h") == 0 ||
               strcmp(first, "help") == 0) {
        commands_print_help(stdout);
    } else if (strcmp(first, "--version") == 0 || strcmp(first, "-V") == 0) {
        printf("pmux %s (ABI %d)\n", PMUX_VERSION, PMUX_ABI_MAJOR);
    } else {
        status = command_run(argc - 1, argv + 1);
    }
    if (fflush(stdout) != 0 && status == 0) {
        struct pmux_error error;

        status = exit_status(fail_errno(&error, "cannot write to the standard output"), &error);
    }
    return status;
}
