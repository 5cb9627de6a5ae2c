/* pmux compare: its options, and how it ends. */
#include "cli/compare/compare.h"
#include "core/collect.h"

#include <signal.h>
#include <unistd.h>

enum { DEFAULT_SECONDS = 30, SECOND_LIMIT = 1000000, STATUS_SIGNAL_BASE = 128 };

static int take_runs(void *contest, const char *text, struct pmux_error *error)
{
    return options_number(text, 1, PAIR_LIMIT, &((struct contest *)contest)->runs, error);
}

static int take_limit(void *contest, const char *text, struct pmux_error *error)
{
    double seconds;

    if (!number_parse(text, &seconds) || seconds <= 0 || seconds > SECOND_LIMIT)
        return fail(error, -EINVAL, "'%s' is not a number of seconds, such as 60 or 0.5", text);
    ((struct contest *)contest)->limit_ns = (uint64_t)ceil(seconds * 1e9);
    return 0;
}

static const struct command_spec command = {
    .usage = "compare [OPTIONS] 'COMMAND A' 'COMMAND B'",
    .about =
        "Runs two shell commands in turn, until it is clear how their times differ, and says "
        "which\nfunctions, waits or kernels account for it. A is the baseline. Their output is "
        "dropped.\nIt exits 1 if a gate fails, and 2 on an error. It also writes html and "
        "markdown.",
    .examples = "  pmux compare './old input' './new input'\n"
                "  pmux compare -r 30 'gzip -1 <big.tar' 'gzip -6 <big.tar'\n"
                "  pmux compare --fail-if 'elapsed > 5%' -o comment.md ./old ./new\n"
                "  pmux compare -o change.html ./old ./new\n",
    .families = DIFF_FAMILIES,
    .own =
        (const struct option_spec[]){{'r', "repeat", "N", "Time each exactly N times", take_runs},
                                     {0, "time-limit", "SECONDS",
                                      "Stop timing then, if still unclear; default 30", take_limit},
                                     DIFF_GATE_OPTION,
                                     {0}},
};

static int run(struct contest *contest, struct pmux_error *error)
{
    const struct strings *commands = &contest->job.options.operands;
    int rc;

    if (commands->count != SIDE_COUNT)
        return fail(error, -EINVAL, "compare needs two commands, each in quotes: 'A...' 'B...'");
    FOR_EACH (line, *commands)
        if (!(*line)[strspn(*line, " \t\n")])
            return fail(error, -EINVAL, "a command is empty");
    if (contest->runs && contest->limit_ns)
        return fail(error, -EINVAL, "give only one of -r and --time-limit");
    if (!contest->limit_ns)
        contest->limit_ns = DEFAULT_SECONDS * UINT64_C(1000000000);
    contest->has_progress = isatty(STDERR_FILENO);
    turns_catch_signals();
    if ((rc = diff_begin(&contest->job, error)) < 0)
        return rc;
    rc = stages_run(contest, error);
    turns_show(contest, "%s", "");
    return rc < 0 ? rc : diff_conclude(&contest->job, error);
}

int command_compare(int argc, char **argv)
{
    struct contest contest = {0};
    struct pmux_error error;
    int rc = options_parse(&command, &contest, argc, argv, &contest.job.options, &error), status;

    if (rc == 0)
        rc = run(&contest, &error);
    status = diff_end(&contest.job, rc, &error);
    collect_die_with_command(
        &(struct collect_result){.died_of_interrupt = turns_signal() == SIGINT});
    return turns_signal() ? STATUS_SIGNAL_BASE + turns_signal() : status;
}
