/* Runs the commands, each time as `stat` would run one. */
#include "cli/compare/compare.h"
#include "core/collect.h"
#include "lib/support/clock.h"

#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>

/* The collector takes signals during a run, and this between runs. */
static volatile sig_atomic_t stop_signal;

struct turn {
    struct collect_options options;
    struct collect_result result;
};

static void note_signal(int signal)
{
    stop_signal = signal;
}

void turns_catch_signals(void)
{
    static const int stopping[] = {SIGINT, SIGTERM, SIGHUP};
    struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART}, before;

    for (size_t i = 0; i < COUNT_OF(stopping); i++)
        if (sigaction(stopping[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(stopping[i], &action, NULL);
}

int turns_signal(void)
{
    return stop_signal;
}

static int measure(void *context, struct session *session, struct analysis *analysis,
                   struct pmux_error *error)
{
    struct turn *turn = context;
    int rc = stop_signal ? 0 : collect(session, analysis, &turn->options, &turn->result, error);

    if (turn->result.signal)
        stop_signal = turn->result.signal;
    return rc < 0 ? rc : stop_signal != 0;
}

int turns_run_one(struct contest *contest, const struct setup *setup, enum side side,
                  struct pmux_error *error)
{
    const char *words[] = {"/bin/sh", "-c", NULL};
    struct turn turn = {.options = {.kind = PMUX_TARGET_COMMAND,
                                    .command = {words, COUNT_OF(words), 0},
                                    .runs = 1,
                                    .stacks = setup->stacks}};
    struct source source = {side, setup->pairs, measure, &turn, .live = true};
    char *script;
    int rc;

    if (asprintf(&script, "exec </dev/null >/dev/null%s; %s", setup->shows_errors ? "" : " 2>&1",
                 contest->job.comparison.paths[side]) < 0)
        return fail_memory(error);
    words[2] = script;
    rc = diff_load(setup->comparison, &setup->request, source, error);
    free(script);
    if (rc == 0 && !contest->statuses[side])
        contest->statuses[side] = turn.result.status;
    return rc;
}

/* The order is A B B A or B A A B, by the toss of a coin. So going first, a steady drift and a load
 * that keeps time with the runs favour neither side. */
int turns_run_pair(struct contest *contest, const struct setup *setup, struct pmux_error *error)
{
    int rc;

    if (setup->pairs->weights.count % 2)
        contest->b_leads = !contest->b_leads;
    else
        contest->b_leads = __builtin_parityll(clock_now_ns());
    rc = turns_run_one(contest, setup, contest->b_leads ? SIDE_B : SIDE_A, error);
    if (rc == 0)
        rc = turns_run_one(contest, setup, contest->b_leads ? SIDE_A : SIDE_B, error);
    return rc == 0 && !pairs_close(setup->pairs) ? fail_memory(error) : rc;
}

void turns_show(const struct contest *contest, const char *format, ...)
{
    char line[80];
    va_list arguments;

    if (!contest->has_progress)
        return;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    fprintf(stderr, "\033[K%s%s\r", *line ? "pmux: " : "", line);
}
