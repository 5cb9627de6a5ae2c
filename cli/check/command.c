#include "cli/check/contract.h"
#include "cli/listing.h"
#include "core/paths.h"
#include "lib/support/clock.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CHECK, RESULT, DETAIL, COLUMN_COUNT };
enum { SECONDS_FOR_A_CHECK = 20 };

static const struct command_spec command = {
    .usage = "check-backend [OPTIONS] FILE.so [-- COMMAND...]",
    .about =
        "Tests a backend against the contract of pmux/backend.h, in a child process, and exits "
        "1 on a\nbreach. Without its hardware, --cpu or --gpu lets more of the checks run. "
        "COMMAND, which should\nbe short, is recorded twice with each extension, in place of a "
        "busy loop.",
    .examples = "  pmux check-backend ./vmstat.so\n"
                "  pmux check-backend ./launches.so -- ./app\n"
                "  pmux check-backend --gpu gfx942 build/lib/pmux/backends/amdgpu.so\n",
    .families = OPTIONS_HARDWARE | OPTIONS_OUTPUT};

/* Shared with the child, so that it outlives a crash. */
struct outcome {
    size_t done;
    uint64_t deadline_ns; /* of the check that is running */
    int results[CHECK_COUNT];
    struct pmux_error details[CHECK_COUNT];
};

static _Noreturn void be_child(struct trial *trial, struct outcome *outcome)
{
    /* Any other signal may be blocked, by the backend or while a command runs. */
    struct sigevent killing = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL};
    struct itimerspec limit = {.it_value.tv_sec = SECONDS_FOR_A_CHECK};
    timer_t timer;
    bool has_timer = timer_create(CLOCK_MONOTONIC, &killing, &timer) == 0;
    int printed = memfd_create("printed", 0);

    dup2(printed, STDOUT_FILENO);
    dup2(printed, STDERR_FILENO);
    for (size_t i = 0; i < CHECK_COUNT; outcome->done = ++i) {
        off_t before = lseek(printed, 0, SEEK_CUR);

        outcome->deadline_ns = clock_now_ns() + SECONDS_FOR_A_CHECK * 1000000000ull;
        if (has_timer)
            timer_settime(timer, 0, &limit, NULL);
        outcome->results[i] = checks[i].run(trial, &outcome->details[i]);
        fflush(stdout);
        if (outcome->results[i] >= 0 && lseek(printed, 0, SEEK_CUR) != before)
            outcome->results[i] =
                fail(&outcome->details[i], -EPROTO, "it printed, and must use the host's `log`");
    }
    _exit(0);
}

static void explain_end(struct outcome *outcome, int status)
{
    size_t last = outcome->done;
    struct pmux_error *detail = &outcome->details[last];

    if (WIFEXITED(status))
        outcome->results[last] = BREACH("it ended the process");
    else if (clock_now_ns() >= outcome->deadline_ns)
        outcome->results[last] =
            BREACH("it, or the command, took over %d seconds", SECONDS_FOR_A_CHECK);
    else
        outcome->results[last] = BREACH("it crashed: %s", strsignal(WTERMSIG(status)));
    while (++last < CHECK_COUNT)
        outcome->results[last] =
            fail(&outcome->details[last], CHECK_SKIPPED, "an earlier check ended the process");
}

/* Returns the number of breaches. */
static int run_checks(struct trial *trial, struct listing *listing, struct pmux_error *error)
{
    struct outcome *outcome =
        mmap(NULL, sizeof *outcome, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    int status, breaches = 0;
    pid_t child;

    if (outcome == MAP_FAILED)
        return fail_memory(error);
    signal(SIGCHLD, SIG_DFL);
    if ((child = fork()) == 0)
        be_child(trial, outcome);
    if (child < 0 || waitpid(child, &status, 0) < 0)
        breaches = fail_errno(error, "cannot run the checks");
    else if (outcome->done < CHECK_COUNT)
        explain_end(outcome, status);
    for (size_t i = 0; i < CHECK_COUNT && breaches >= 0; i++) {
        int result = outcome->results[i];

        breaches += result < 0;
        listing_add(listing, (const char *[]){checks[i].name,
                                              result < 0 ? "FAILED"
                                              : result   ? "skipped"
                                                         : "passed",
                                              result ? outcome->details[i].message : NULL});
    }
    munmap(outcome, sizeof *outcome);
    return breaches;
}

static void print_text(const struct listing *listing, bool color, struct buffer *out)
{
    struct grid grid = {0};

    grid_add_columns(&grid, "lll");
    for (size_t row = 0; row < listing_row_count(listing); row++) {
        const char *const *cells = listing_row(listing, row);

        grid_add(&grid, STYLE_PLAIN, cells[CHECK]);
        grid_add(&grid, strcmp(cells[RESULT], "FAILED") == 0 ? STYLE_ALERT : STYLE_PLAIN,
                 cells[RESULT]);
        grid_add(&grid, STYLE_PLAIN, or_empty(cells[DETAIL]));
    }
    grid_print(&grid, color, out);
    grid_free(&grid);
}

static int prepare(struct trial *trial, struct options *options, struct pmux_error *error)
{
    const char *file = options->operands.count ? options->operands.items[0] : NULL;

    if (!file || access(file, R_OK) < 0)
        return fail(error, -EINVAL, "give one backend's file%s%s", file ? "; there is no " : "",
                    or_empty(file));
    if (options->operands.count > 1 && paths_ends_with(options->operands.items[1], ".so"))
        return fail(error, -EINVAL, "give one backend's file");
    trial->command = (struct strings){.items = options->operands.items + 1,
                                      .count = options->operands.count - 1};
    /* Without a slash, dlopen would search for it. */
    trial->path = arena_printf(&options->memory, "%s%s", strchr(file, '/') ? "" : "./", file);
    return trial->path ? session_open(&options->request, &trial->session, error)
                       : fail_memory(error);
}

int command_check_backend(int argc, char **argv)
{
    static const char *const columns[] = {"check", "result", "detail"};
    struct listing listing = {columns, COLUMN_COUNT, .print_text = print_text};
    struct options options = {0};
    struct trial trial = {0};
    struct pmux_error error;
    int rc = options_parse(&command, NULL, argc, argv, &options, &error), breaches = 0;

    if (rc == 0 && (rc = prepare(&trial, &options, &error)) == 0 &&
        (breaches = run_checks(&trial, &listing, &error)) < 0)
        rc = breaches;
    rc = listing_finish(&listing, &options, rc, &error);
    session_close(trial.session);
    options_free(&options);
    return rc == 0 && breaches ? EXIT_CHECK_FAILED : exit_status(rc, &error);
}
