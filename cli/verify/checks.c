/* What each check measures, and what must come out. */
#include "cli/verify/verify.h"

#include "cli/verify/workload/protocol.h"
#include "lib/support/buffer.h"

#include <math.h>

#define TEXT_OF_(number) #number
#define TEXT_OF(number) TEXT_OF_(number)

enum { CAUSE_MS = 250 };

static struct trial trial_of(const struct check *check, struct subject subject)
{
    return (struct trial){.check = check->name,
                          .subject = subject,
                          .events = check->counted[0],
                          .workload = check->workload,
                          .amount = check->amount};
}

/* Otherwise the result says why: what cannot be counted is skipped, and a crash fails. */
static bool has_value(const struct outcome *outcome, const struct figure *figure,
                      struct result *result)
{
    if (!outcome->crash && figure->status != PMUX_UNAVAILABLE)
        return true;
    result->verdict = outcome->crash ? VERDICT_FAIL : VERDICT_SKIP;
    result->reason = outcome->crash ? outcome->crash : figure->reason;
    return false;
}

static void judge(struct result *result, const struct figure *figure, double expected, double got)
{
    bool is_right = result->is_floor
                        ? got >= expected
                        : fabs(got - expected) <= fabs(expected) * result->tolerance / 100;

    result->has_values = true;
    result->expected = expected;
    result->got = got;
    result->name = figure->name;
    result->unit = figure->unit;
    result->reason = figure->status == PMUX_SUSPECT ? figure->reason : NULL;
    result->verdict = is_right && figure->status != PMUX_SUSPECT ? VERDICT_PASS : VERDICT_FAIL;
}

/* Runs the workload, and then the same program with nothing to do, whose count is its start-up. */
static int run_pair(struct verifier *verifier, struct trial trial, struct outcome *full,
                    struct outcome *empty)
{
    int rc = trial_run(verifier, &trial, full);

    trial.amount = 0;
    *empty = *full;
    return rc < 0 || full->totals->status == PMUX_UNAVAILABLE ? rc
                                                              : trial_run(verifier, &trial, empty);
}

static int check_difference(struct verifier *verifier, const struct check *check,
                            struct subject subject, struct result *result)
{
    struct outcome full, empty;
    int rc = run_pair(verifier, trial_of(check, subject), &full, &empty);

    if (rc == 0 && has_value(&full, full.totals, result) && has_value(&empty, empty.totals, result))
        judge(result, full.totals, check->expected * (double)check->amount,
              full.totals->value - empty.totals->value);
    return rc;
}

static int check_total(struct verifier *verifier, const struct check *check, struct subject subject,
                       struct result *result)
{
    struct trial trial = trial_of(check, subject);
    struct outcome outcome;
    int rc = trial_run(verifier, &trial, &outcome);

    if (rc == 0 && has_value(&outcome, outcome.totals, result))
        judge(result, outcome.totals, check->expected * (double)check->amount,
              outcome.totals->value);
    return rc;
}

/* The program's total comes from `read`, and its region from reads in user space. */
static int check_user_read(struct verifier *verifier, const struct check *check,
                           struct subject subject, struct result *result)
{
    struct outcome full, empty;
    int rc = run_pair(verifier, trial_of(check, subject), &full, &empty);

    if (rc == 0 && has_value(&full, full.totals, result) &&
        has_value(&full, &full.region, result) && has_value(&empty, empty.totals, result) &&
        has_value(&empty, &empty.region, result))
        judge(result, &full.region, full.totals->value - empty.totals->value,
              full.region.value - empty.region.value);
    return rc;
}

/* No driver reads the upper half of config1 for this event, so that keeps the copies apart. */
static const char *list_copies(struct verifier *verifier, unsigned count)
{
    struct buffer list = {0};
    const char *text;

    for (unsigned copy = 1; copy <= count; copy++)
        buffer_printf(&list, "%scpu/instructions,config1=%#x00000000,name=copy%u/u",
                      copy > 1 ? "," : "", copy, copy);
    text = list.failed ? NULL : arena_strdup(&verifier->memory, buffer_text(&list));
    buffer_free(&list);
    return text;
}

/* The estimate that is furthest from `exact`, or NULL if there is none. */
static const struct figure *worst_estimate(const struct outcome *outcome, double exact)
{
    const struct figure *worst = NULL;

    for (const struct figure *copy = outcome->totals; copy < outcome->totals + outcome->total_count;
         copy++)
        if (copy->status == PMUX_ESTIMATED &&
            (!worst || fabs(copy->value - exact) > fabs(worst->value - exact)))
            worst = copy;
    return worst;
}

static int check_multiplexing(struct verifier *verifier, const struct check *check,
                              struct subject subject, struct result *result)
{
    static const unsigned copy_counts[] = {16, FIGURE_LIMIT};
    struct trial trial = trial_of(check, subject);
    struct outcome exact, shared;
    int rc = trial_run(verifier, &trial, &exact);

    if (rc < 0 || !has_value(&exact, exact.totals, result))
        return rc;
    for (size_t i = 0; i < COUNT_OF(copy_counts); i++) {
        const struct figure *worst;

        if (!(trial.events = list_copies(verifier, copy_counts[i])))
            return fail_memory(verifier->error);
        rc = trial_run(verifier, &trial, &shared);
        if (rc < 0 || !has_value(&shared, shared.totals, result))
            return rc;
        if ((worst = worst_estimate(&shared, exact.totals->value))) {
            judge(result, exact.totals, exact.totals->value, worst->value);
            return 0;
        }
    }
    result->reason = "this PMU has more counters than the check has events";
    return 0;
}

/* The metric must be higher with the cause than in a loop that nothing holds up. */
static int check_rise(struct verifier *verifier, const struct check *check, struct subject subject,
                      struct result *result)
{
    struct trial trial = {
        .check = check->name, .subject = subject, .workload = "flow", .amount = CAUSE_MS / 2};
    struct outcome without = {0}, with;
    size_t first = 0;
    int rc;

    if ((trial.metric = check->sibling)) {
        if ((rc = trial_run(verifier, &trial, &with)) < 0)
            return rc;
        first = with.region.status == PMUX_UNAVAILABLE;
    }
    for (size_t i = first; check->counted[i] && without.region.status == PMUX_UNAVAILABLE; i++) {
        trial.metric = check->counted[i];
        if ((rc = trial_run(verifier, &trial, &without)) < 0)
            return rc;
    }
    if (!has_value(&without, &without.region, result))
        return 0;
    trial.workload = check->workload;
    trial.amount = CAUSE_MS;
    result->is_floor = true;
    if ((rc = trial_run(verifier, &trial, &with)) == 0 && has_value(&with, &with.region, result))
        judge(result, &with.region, without.region.value + check->expected, with.region.value);
    return rc;
}

#define CAUSE(check, program, rise, ...)                                                           \
    {                                                                                              \
        check, check_rise, true, .counted = {__VA_ARGS__}, .workload = program, .expected = rise   \
    }

/* A cause's least rise is about a third of what its loop's instructions and latencies give. */
static const struct check checks[] = {
    {"page-faults", check_difference, .device = "", .counted = {"page-faults"}, .workload = "fault",
     .amount = 20000, .expected = 1, .tolerance = 0.5},
    {"breakpoints", check_difference, .device = "breakpoint",
     .counted = {"mem:" TEXT_OF(WORKLOAD_WATCHED) "/8:w:u"}, .workload = "store", .amount = 2000,
     .expected = 1},
    {"written-bytes", check_difference, .device = "", .counted = {"written_bytes"},
     .workload = "write", .amount = 1000000, .expected = 1},
    {"switches", check_difference, .device = "", .counted = {"voluntary_switches"},
     .workload = "nap", .amount = 100, .expected = 1, .tolerance = 5, .retries = 2},
    {"cpu-time", check_total, .device = "", .counted = {"task-clock"}, .workload = "compute",
     .amount = 300000000, .expected = 1, .tolerance = 10, .retries = 2},
    {"sleep", check_total, .device = "", .counted = {"blocked_time"}, .workload = "sleep",
     .amount = 500000000, .expected = 1, .tolerance = 10, .retries = 2},
    {"instructions", check_difference, true, .counted = {"instructions:u"}, .workload = "count",
     .amount = 50000000, .expected = 2, .tolerance = 0.1},
    {"branches", check_difference, true, .counted = {"branches:u"}, .workload = "count",
     .amount = 50000000, .expected = 1, .tolerance = 0.1},
    CAUSE("mispredict-counter", "guess", 30, "Branch_MPKI"),
    CAUSE("mispredict-node", "guess", 5, "Bad_Speculation"),
    CAUSE("chase-counter", "chase", 100, "L3_Cache_MPKI", "L2_Cache_MPKI", "L1D_Cache_MPKI"),
    CAUSE("chase-node", "chase", 20, "Memory_Bound", "Backend_Bound"),
    CAUSE("divide-counter", "divide", 1.5, "CPI"),
    /* Where it is not set against memory, as on Intel's E-cores, Core_Bound leaves divisions out.
     */
    {"divide-node", check_rise, true, .counted = {"Core_Bound", "Backend_Bound"},
     .sibling = "Memory_Bound", .workload = "divide", .expected = 20},
    CAUSE("large-code-counter", "sprawl", 50, "L1I_Cache_MPKI"),
    CAUSE("large-code-node", "sprawl", 20, "Frontend_Bound"),
    {"multiplexing", check_multiplexing, true, .counted = {"instructions:u"}, .workload = "steady",
     .amount = 20000, .tolerance = 5, .retries = 1},
    {"user-read", check_user_read, true, .counted = {"instructions:u"}, .workload = "regions",
     .amount = 50000000, .tolerance = 0.5},
};

const struct check *check_at(size_t index)
{
    return index < COUNT_OF(checks) ? &checks[index] : NULL;
}

int check_run(struct verifier *verifier, const struct check *check, struct subject subject,
              struct result *result)
{
    unsigned retries = check->retries;
    int rc;

    do {
        *result = (struct result){.tolerance = check->tolerance};
        rc = check->run(verifier, check, subject, result);
    } while (rc == 0 && result->verdict == VERDICT_FAIL && retries--);
    return rc;
}
