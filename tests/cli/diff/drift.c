/* How often pmux compare is wrong, on the seeded times of a machine whose load drifts. */
#include "cli/diff/diff.h"
#include "tests/support/run.h"

#include <stdlib.h>

enum { TRIALS = 400 };

struct conditions {
    double drift, jitter; /* of the load from run to run, and of a run about that load */
    double stalls;        /* the share of runs that take up to ten times as long */
    double head_start;    /* what going second in a pair saves */
    double load;
};

struct contest {
    struct conditions machine;
    size_t limit;  /* pairs that fit in the time */
    bool is_fixed; /* as with -r */
    double slowdown;
    double share; /* of B's runs that are slowed; 0 for all */
};

struct tally {
    unsigned slower, faster, covered;
    double pairs, change; /* means */
};

static const struct conditions quiet = {.drift = 0.002, .jitter = 0.01};
static const struct conditions busy = {.drift = 0.15, .jitter = 0.12, .stalls = 0.02};
static const struct conditions cached = {.drift = 0.002, .jitter = 0.002, .head_start = 0.05};

static double normal(void)
{
    return sqrt(-2 * log(1 - drand48())) * cos(2 * M_PI * drand48());
}

static double run_once(struct conditions *machine, double time)
{
    machine->load = fmin(3, fabs(machine->load + machine->drift * normal()));
    time *= (1 + machine->load) * exp(machine->jitter * normal());
    return drand48() < machine->stalls ? time * (1 + 9 * drand48()) : time;
}

static void run_pair(struct contest *contest, struct entry *elapsed, struct pairing *pairs,
                     enum side first)
{
    for (int turn = 0; turn < SIDE_COUNT; turn++) {
        enum side side = turn ? !first : first;
        bool is_slowed = side == SIDE_B && (!contest->share || drand48() < contest->share);
        double time = run_once(&contest->machine, 1e7 * (1 + is_slowed * contest->slowdown));

        pairs->elapsed[side] = time * (1 - turn * contest->machine.head_start);
        elapsed->sides[side].present = true;
        elapsed->sides[side].unit = "ns";
        cr_assert(pairs_take(
            elapsed, side,
            &(struct pmux_cell){.value = pairs->elapsed[side], .status = PMUX_MEASURED}));
    }
    cr_assert(pairs_close(pairs));
}

/* The elapsed time is the only value here, so it has all of the 5%: twice what it has in use. */
static void run_trial(struct contest contest, struct tally *tally)
{
    double truth = 100 * contest.slowdown * (contest.share ? contest.share : 1);
    struct comparison comparison = {0};
    struct pairing *pairs = &comparison.timed;
    struct entry *elapsed;
    enum side first = SIDE_A;

    cr_assert(map_add_text(&comparison.rows, "total") == 0 && ARRAY_EXTEND(comparison.entries, 1));
    elapsed = comparison.entries.items;
    *elapsed = (struct entry){.scope = "total", .inputs = "", .is_elapsed = true, .pairs = pairs};
    contest.machine.load = 2 * drand48();
    while (pairs->weights.count < contest.limit) {
        first = pairs->weights.count % 2 ? !first : drand48() < 0.5;
        run_pair(&contest, elapsed, pairs, first);
        if (!contest.is_fixed && pairs_are_enough(elapsed))
            break;
    }
    pairs_check_weights(pairs, elapsed);
    pairs_settle(elapsed);
    diff_judge(&comparison);
    tally->slower += elapsed->verdict == VERDICT_HIGHER;
    tally->faster += elapsed->verdict == VERDICT_LOWER;
    tally->covered += diff_percent(elapsed, diff_lowest(elapsed)) <= truth &&
                      diff_percent(elapsed, diff_highest(elapsed)) >= truth;
    tally->pairs += (double)pairs->weights.count / TRIALS;
    tally->change += diff_percent(elapsed, elapsed->change) / TRIALS;
    comparison_free(&comparison);
}

static struct tally run_trials(struct contest contest)
{
    struct tally tally = {0};

    srand48(2024);
    for (int i = 0; i < TRIALS; i++)
        run_trial(contest, &tally);
    cr_log_info("%u slower, %u faster, %u covered; %.1f pairs, %+.2f%%", tally.slower, tally.faster,
                tally.covered, tally.pairs, tally.change);
    return tally;
}

Test(drift, is_called_a_change_in_at_most_7_of_100_however_often_it_is_looked_at)
{
    const struct contest contests[] = {{busy, .limit = 60},
                                       {quiet, .limit = 60},
                                       {cached, .limit = 30},
                                       {busy, .limit = 3, .is_fixed = true},
                                       {busy, .limit = 10, .is_fixed = true},
                                       {quiet, .limit = 2, .is_fixed = true}};

    for (size_t i = 0; i < COUNT_OF(contests); i++) {
        struct tally tally = run_trials(contests[i]);

        cr_expect_leq(tally.slower + tally.faster, TRIALS * 7 / 100, "case %zu: %u and %u", i,
                      tally.slower, tally.faster);
    }
}

Test(drift, does_not_hide_a_slowdown_of_10_percent)
{
    struct tally tally = run_trials((struct contest){busy, .limit = 120, .slowdown = 0.1});

    cr_expect_geq(tally.slower, TRIALS * 97 / 100, "%u", tally.slower);
    cr_expect_geq(tally.covered, TRIALS * 90 / 100, "%u", tally.covered);
    assert_near(tally.change, 10, 1);
}

Test(drift, a_quiet_machine_needs_few_runs)
{
    struct tally changed = run_trials((struct contest){quiet, .limit = 200, .slowdown = 0.1});
    struct tally same = run_trials((struct contest){quiet, .limit = 200});

    cr_expect(changed.slower == TRIALS && changed.pairs < 9, "%g", changed.pairs);
    cr_expect_geq(changed.covered, TRIALS * 90 / 100, "%u", changed.covered);
    cr_expect(same.pairs >= 10 && same.pairs < 15, "%g", same.pairs);
}

Test(drift, slow_runs_that_only_b_has_count_in_full)
{
    struct tally tally = run_trials(
        (struct contest){quiet, .limit = 200, .is_fixed = true, .slowdown = 9, .share = 0.1});

    assert_near(tally.change, 90, 9);
}
