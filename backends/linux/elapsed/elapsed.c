#include "backends/linux/elapsed/elapsed.h"

#include <sched.h>
#include <string.h>

/* A quota tells of a hold only once it is over, which is within its period. */
enum { THROTTLED_LIMIT_NS = 200 * MILLISECOND };

static int64_t pass(struct elapsed *elapsed, uint64_t now_ns)
{
    int64_t span_ns = elapsed->until_ns ? greater((int64_t)(now_ns - elapsed->until_ns), 0) : 0;

    if (now_ns > elapsed->until_ns)
        elapsed->until_ns = now_ns;
    return span_ns;
}

void elapsed_advance(struct elapsed *elapsed, uint64_t now_ns, struct thread_counts counts)
{
    int64_t span_ns = pass(elapsed, now_ns);

    if (counts.running) {
        elapsed->fresh.on_cpu_ns += span_ns;
    } else if (counts.ready) {
        elapsed->fresh.starved_ns += span_ns;
        /* So many of them would have waited on an idle machine too. */
        if (elapsed->cpu_count && counts.ready > elapsed->cpu_count)
            elapsed->fresh.crowded_ns +=
                share_of(span_ns, counts.ready - elapsed->cpu_count, counts.ready);
    } else if (counts.blocked) {
        gaps_add(&elapsed->gaps, span_ns);
    } else {
        elapsed->fresh.vacant_ns += span_ns;
    }
}

void elapsed_leap(struct elapsed *elapsed, uint64_t now_ns, int64_t on_cpu_ns, int64_t starved_ns)
{
    int64_t span_ns = pass(elapsed, now_ns);

    on_cpu_ns = lesser(greater(on_cpu_ns, 0), span_ns);
    starved_ns = lesser(greater(starved_ns, 0), span_ns - on_cpu_ns);
    elapsed->fresh.on_cpu_ns += on_cpu_ns;
    elapsed->fresh.starved_ns += starved_ns;
    if (span_ns > on_cpu_ns + starved_ns)
        gaps_add(&elapsed->gaps, span_ns - on_cpu_ns - starved_ns);
}

void elapsed_look(struct elapsed *elapsed, int pid)
{
    cpu_set_t allowed;

    if (pid && sched_getaffinity(pid, sizeof allowed, &allowed) == 0)
        elapsed->cpu_count = CPU_COUNT(&allowed);
    elapsed->throttled_ns += quota_advance(&elapsed->quota, pid);
}

static void settle_starvation(struct elapsed *elapsed, int64_t starved_ns)
{
    int64_t throttled_ns = lesser(elapsed->throttled_ns, starved_ns);

    elapsed->throttled_ns = lesser(elapsed->throttled_ns - throttled_ns, THROTTLED_LIMIT_NS);
    elapsed->value[FIGURE_STARVED_NS] += starved_ns;
    elapsed->value[FIGURE_THROTTLED_NS] += throttled_ns;
    elapsed->value[FIGURE_CROWDED_NS] +=
        share_of(starved_ns - throttled_ns, elapsed->fresh.crowded_ns, starved_ns);
}

/* Takes as much of *span_ns for time on a CPU as there is CPU time without a place. */
static void place_cpu_time(struct elapsed *elapsed, int64_t unseen_cpu_ns, int64_t *span_ns)
{
    int64_t placed_ns = lesser(greater(unseen_cpu_ns - elapsed->placed_cpu_ns, 0), *span_ns);

    *span_ns -= placed_ns;
    elapsed->placed_cpu_ns += placed_ns;
    elapsed->value[FIGURE_ON_CPU_NS] += placed_ns;
}

void elapsed_settle(struct elapsed *elapsed, int64_t unseen_cpu_ns, bool is_last)
{
    struct blame blame = gaps_settle(&elapsed->gaps, elapsed->until_ns, is_last);

    place_cpu_time(elapsed, unseen_cpu_ns, &blame.ns[WAIT_CHILD]);
    place_cpu_time(elapsed, unseen_cpu_ns, &elapsed->fresh.vacant_ns);
    elapsed->value[FIGURE_ON_CPU_NS] += elapsed->fresh.on_cpu_ns;
    settle_starvation(elapsed, elapsed->fresh.starved_ns + blame.late_ns);
    for (int reason = 0; reason <= WAIT_CHILD; reason++) {
        int64_t figure = FIGURE_SLEEP_NS + lesser(reason, WAIT_OTHER);

        elapsed->value[FIGURE_OFF_CPU_NS] += blame.ns[reason];
        elapsed->value[figure] += blame.ns[reason];
        elapsed->inferred_ns[figure] += blame.inferred_ns[reason];
    }
    elapsed->unknown_ns += blame.unknown_ns;
    elapsed->unchecked.count += blame.unchecked.count;
    elapsed->unchecked.total_ns += blame.unchecked.total_ns;
    memset(&elapsed->fresh, 0, sizeof elapsed->fresh);
}

int64_t elapsed_total_ns(const struct elapsed *elapsed)
{
    return elapsed->value[FIGURE_ON_CPU_NS] + elapsed->value[FIGURE_STARVED_NS] +
           elapsed->value[FIGURE_OFF_CPU_NS];
}

void elapsed_free(struct elapsed *elapsed)
{
    gaps_free(&elapsed->gaps);
    quota_free(&elapsed->quota);
}
