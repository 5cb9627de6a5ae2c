#include "cli/cli.h"

#include <malloc.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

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

/* Start-up takes about this much heap, which costs less in one piece than fault by fault. Threads
 * share it, since an arena of their own takes longer to map than they spend in malloc. */
static void prepare_heap(void)
{
    enum { USUAL_BYTES = 460 << 10, STEP_BYTES = 1 << 20, POPULATE_WRITE = 23 /* Linux 5.14 */ };
    char *start = sbrk(0);
    void *volatile first;

    mallopt(M_TOP_PAD, STEP_BYTES);
    mallopt(M_ARENA_MAX, 1);
    first = malloc(1);
    free(first);
    madvise(start, USUAL_BYTES, POPULATE_WRITE);
}

int main(int argc, char **argv)
{
    const char *first = argc > 1 ? argv[1] : "";
    int status = 0;

    prepare_heap();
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
