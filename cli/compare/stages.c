/* What is run, and how often. Sampling slows a program, so the commands are first timed with
 * counters only, and sampled in further runs. */
#include "cli/compare/compare.h"
#include "lib/support/clock.h"

#include <stdlib.h>

/* These many pairs are run even past the time limit. */
enum { LEAST_TIMED = 5, LEAST_PROFILED = 3 };
enum { UNCLEAR_PERCENT = 5 };
enum { STATUS_NOT_RUNNABLE = 126, STATUS_NOT_FOUND = 127 };

static unsigned sampled_scopes(const struct request *request)
{
    /* Regions count each thread. */
    unsigned threads = request->by & BY_REGION ? 0 : BY_THREAD;

    return request->by & (BY_CODE | BY_WAIT | BY_PROCESS | threads);
}

static struct setup setup_for_timing(struct contest *contest)
{
    struct comparison *comparison = &contest->job.comparison;
    struct setup setup = {comparison, &comparison->timed, .request = contest->job.options.request};
    struct request *request = &setup.request;

    request->by &= ~sampled_scopes(request);
    for (enum scope_id inner = 0; inner < SCOPE_COUNT; inner++)
        request->crossings.outers[inner] &= request->by & 1u << inner ? request->by : 0;
    return setup;
}

/* ---- The warm-up ---- */

static int warm_up_side(struct contest *contest, struct comparison *trial, enum side side,
                        struct pmux_error *error)
{
    struct setup setup = {trial, .request = setup_for_timing(contest).request,
                          .shows_errors = true};
    int rc = turns_run_one(contest, &setup, side, error), status = contest->statuses[side];

    if (rc == 0 && (status == STATUS_NOT_FOUND || status == STATUS_NOT_RUNNABLE))
        return fail(error, -ENOENT, "cannot run %c, %s: the shell gave status %d",
                    side == SIDE_A ? 'A' : 'B', contest->job.comparison.paths[side], status);
    return rc;
}

/* Asking for one more value must not lose those that are there by default. */
static bool spell_out_defaults(struct contest *contest, const struct comparison *trial)
{
    struct options *options = &contest->job.options;
    struct strings *metrics = &options->request.metrics;
    const char *last = "";

    if (metrics->count || options->request.events.count || options->request.configs.count)
        return true;
    FOR_EACH (entry, trial->entries) {
        if (!*entry->tree || entry->tree == last)
            continue;
        last = entry->tree;
        if (!ARRAY_PUSH(*metrics, arena_strdup(&options->memory, last)))
            return false;
    }
    contest->default_count = metrics->count + 1;
    return !options->memory.failed && ARRAY_PUSH(*metrics, "default");
}

static bool is_on_code(const struct gate *gate)
{
    struct crossings crossings = {0};
    struct pmux_error ignored;
    unsigned by = 0;

    return gate->scope && scopes_parse(gate->scope, &by, &crossings, &ignored) == 0 && by & BY_CODE;
}

/* A gate can name a metric or counter that is not there by default. A name that is neither is
 * refused before the command starts. */
static int add_gated_value(struct contest *contest, struct comparison *trial, struct gate *gate,
                           struct pmux_error *error)
{
    struct request *request = &contest->job.options.request;
    struct strings *const lists[] = {&request->events, &request->metrics};

    if (!spell_out_defaults(contest, trial))
        return fail_memory(error);
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        int rc;

        if (!ARRAY_PUSH(*lists[i], gate->name))
            return fail_memory(error);
        if ((rc = warm_up_side(contest, trial, SIDE_A, error)) != -EINVAL)
            return rc;
        lists[i]->count--;
    }
    return 0;
}

static int warm_up(struct contest *contest, struct pmux_error *error)
{
    struct comparison trial = {0};
    int rc = 0;

    turns_show(contest, "warming up");
    for (enum side side = 0; side < SIDE_COUNT && rc == 0; side++)
        rc = warm_up_side(contest, &trial, side, error);
    FOR_EACH (gate, contest->job.comparison.gates)
        if (rc == 0 && (is_on_code(gate) || !gate_finds_both(&trial, gate)))
            rc = add_gated_value(contest, &trial, gate, error);
    comparison_free(&trial);
    return rc;
}

/* ---- Timing ---- */

static bool is_time_known(struct contest *contest)
{
    struct comparison *comparison = &contest->job.comparison;
    struct entry *elapsed = diff_elapsed(comparison);
    size_t count = comparison->timed.weights.count;
    bool is_known = elapsed && pairs_are_enough(elapsed);

    if (elapsed && elapsed->freedom)
        turns_show(contest, "%zu runs of each: %+.1f%% +- %.1f%%", count,
                   diff_percent(elapsed, elapsed->change),
                   diff_percent(elapsed, student_limit(elapsed->freedom, 0.05) * elapsed->error));
    else
        turns_show(contest, "%zu run of each", count);
    FOR_EACH (gate, comparison->gates)
        is_known =
            is_known && !gate_is_open(comparison, gate, elapsed, pairs_strict_margin(elapsed));
    return is_known;
}

static int time_commands(struct contest *contest, struct pmux_error *error)
{
    struct setup setup = setup_for_timing(contest);
    uint64_t deadline_ns = clock_now_ns() + contest->limit_ns;
    int rc;

    while ((rc = turns_run_pair(contest, &setup, error)) == 0) {
        size_t count = setup.pairs->weights.count;
        bool is_over = is_time_known(contest) || count == PAIR_LIMIT ||
                       (count >= LEAST_TIMED && clock_now_ns() > deadline_ns);

        if (contest->runs ? count == contest->runs : is_over)
            break;
    }
    if (rc >= 0 && diff_elapsed(setup.comparison))
        pairs_check_weights(setup.pairs, diff_elapsed(setup.comparison));
    return rc;
}

/* ---- Sampling ---- */

/* On a busy machine, a node can change beyond noise though the elapsed time does not. */
static bool has_time_changed(struct comparison *comparison)
{
    const struct entry *elapsed;

    diff_assess(comparison);
    elapsed = diff_elapsed(comparison);
    return comparison->causes.count || (elapsed && diff_has_changed(elapsed));
}

/* Whether code that is well beyond noise has half of the change in what it can account for. */
static bool is_explained(struct comparison *comparison)
{
    double explained = 0;

    diff_assess(comparison);
    FOR_EACH (cause, comparison->causes)
        if (cause->pairs == &comparison->profiled && fabs(cause->change) > 1.5 * cause->margin)
            explained += cause->change;
    return explained != 0 && explained / causes_own_change(comparison) >= 0.5;
}

static int sample_pairs(struct contest *contest, const struct setup *setup, bool is_asked,
                        struct pmux_error *error)
{
    uint64_t deadline_ns = clock_now_ns() + contest->limit_ns / 2;
    size_t most = contest->runs ? contest->runs : PAIR_LIMIT;
    int rc = 0;

    if (is_asked)
        most = setup->comparison->timed.weights.count;
    for (size_t count = 0; rc == 0 && count < most; count++) {
        if (count >= LEAST_PROFILED && !(is_asked && contest->runs) &&
            (clock_now_ns() > deadline_ns || (!is_asked && is_explained(setup->comparison))))
            break;
        turns_show(contest, "sampling, run %zu of each", count + 1);
        rc = turns_run_pair(contest, setup, error);
    }
    return rc;
}

/* The clock is sampled even where there is a PMU, since it is time that is to be explained. */
static int sample_commands(struct contest *contest, struct pmux_error *error)
{
    struct comparison *comparison = &contest->job.comparison;
    const struct request *given = &contest->job.options.request;
    struct setup setup = {comparison, &comparison->profiled, .stacks = comparison->keeps_stacks};
    bool is_asked = sampled_scopes(given) || comparison->keeps_stacks;
    int rc;

    if (!is_asked && !has_time_changed(comparison))
        return 0;
    if (!request_copy(&setup.request, given)) {
        request_free(&setup.request);
        return fail_memory(error);
    }
    setup.request.metrics.count = setup.request.events.count = 0;
    if (sampled_scopes(given)) {
        setup.request.events.count = given->events.count;
        for (size_t i = contest->default_count; i < given->metrics.count; i++)
            setup.request.metrics.items[setup.request.metrics.count++] = given->metrics.items[i];
    }
    setup.request.by |= BY_FUNCTION | BY_WAIT;
    rc = ARRAY_PUSH(setup.request.events, "cpu-clock")
             ? sample_pairs(contest, &setup, is_asked, error)
             : fail_memory(error);
    request_free(&setup.request);
    /* The times stand without an explanation, as where a container forbids sampling. */
    if (rc < 0 && rc != -ENOMEM) {
        diff_warn(comparison, "the commands could not be sampled: %s", error->message);
        return 0;
    }
    return rc;
}

static void warn_if_unclear(struct contest *contest)
{
    struct comparison *comparison = &contest->job.comparison;
    const struct entry *elapsed;

    diff_assess(comparison);
    elapsed = diff_elapsed(comparison);
    if (elapsed && elapsed->verdict == VERDICT_NOISE &&
        diff_percent(elapsed, fabs(elapsed->change) + elapsed->margin) > UNCLEAR_PERCENT)
        diff_warn(comparison, "the times vary too much to rule out a change of %d%%; %s would tell",
                  UNCLEAR_PERCENT, contest->runs ? "more runs" : "a longer --time-limit");
}

static void set_number(struct comparison *comparison, enum side side, const char *key,
                       uint64_t number)
{
    char text[NUMBER_SIZE + 1];

    text[number_print_u64(text, number)] = '\0';
    diff_set_fact(comparison, side, key, text);
}

/* So far the facts are those of each side's first run. */
static void describe_sides(struct contest *contest)
{
    struct comparison *comparison = &contest->job.comparison;
    struct entry *elapsed = diff_elapsed(comparison);

    if (elapsed)
        pairs_settle(elapsed);
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        diff_set_fact(comparison, side, "command", comparison->paths[side]);
        set_number(comparison, side, "exit_status", (uint64_t)contest->statuses[side]);
        set_number(comparison, side, "runs", comparison->timed.weights.count);
        if (elapsed)
            set_number(comparison, side, "elapsed_ns", (uint64_t)elapsed->sides[side].cell.value);
    }
}

int stages_run(struct contest *contest, struct pmux_error *error)
{
    struct comparison *comparison = &contest->job.comparison;
    int rc;

    /* No two runs have a thread's number in common. */
    contest->job.options.request.by_name |= BY_THREAD;
    rc = warm_up(contest, error);
    if (rc == 0)
        rc = time_commands(contest, error);
    if (rc == 0)
        rc = sample_commands(contest, error);
    if (rc < 0)
        return rc;
    if (!comparison->timed.weights.count)
        return fail(error, -EINTR, "interrupted before both commands were timed");
    if (rc > 0)
        diff_warn(comparison, "the runs were interrupted");
    else
        warn_if_unclear(contest);
    describe_sides(contest);
    return 0;
}
