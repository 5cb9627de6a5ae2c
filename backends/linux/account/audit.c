/* The kernel gives most quantities twice. Each figure is taken from the better source, and is
 * measured only if the other agrees, or is known to be the one at fault. */
#include "backends/linux/account/family.h"

#include "lib/perf_event/threads.h"

/* What an exit can take after its record, for each process and for each page that it touched. */
enum { EXIT_NS = MILLISECOND, EXIT_PAGE_NS = 500 };
/* What a switch can be charged between its two records, and a thread after its last. */
enum { SWITCH_NS = 4 * MICROSECOND, THREAD_EXIT_NS = 50 * MICROSECOND };
/* No thread starts and ends in less. */
enum { THREAD_LEAST_NS = 10 * MICROSECOND };

#define FIGURES_OF_PROCESSES                                                                       \
    (FIGURES_CPU | FIGURES_FAULTS | FIGURES_IO | FIGURE_BIT(FIGURE_PEAK_RSS))
#define FIGURES_TIMED (FIGURES_NOT_RUNNING | FIGURES_ELAPSED)

static const char LOST_PROCESS[] =
    "a process ended without a parent in the program waiting for it, and counts only up to its "
    "last reading";

static void doubt_share(struct figures *figures, figure_set set, int64_t unseen, int64_t whole,
                        const char *reason)
{
    figures_doubt(figures, set, reason);
    FOR_EACH_FIGURE (figure, set)
        if (whole > 0 && (float)unseen / (float)whole > figures->unseen[figure])
            figures->unseen[figure] = (float)unseen / (float)whole;
}

void family_check_failures(const struct family *family, struct figures *figures)
{
    const struct processes *processes = &family->processes;
    const struct threads *threads = &family->threads;
    /* The command's rusage has these. */
    figure_set at_end = processes->has_command_ended && family->at_exec ? FIGURES_SWITCHES : 0;

    if (processes->failure)
        figures_miss(figures, FIGURES_ALL, proc_explain(processes->failure));
    if (processes->io_failure)
        figures_miss(figures,
                     processes->has_command_ended ? FIGURES_IO & ~FIGURES_STORAGE : FIGURES_IO,
                     proc_explain(processes->io_failure));
    if (!processes->value[FIGURE_PEAK_RSS])
        figures_miss(figures, FIGURE_BIT(FIGURE_PEAK_RSS), proc_explain(-ESRCH));
    if (threads->failure)
        figures_miss(figures, FIGURES_OF_THREADS, proc_explain(threads->failure));
    if (threads->elapsed.gaps.has_failed)
        figures_miss(figures, FIGURES_ELAPSED, proc_explain(-ENOMEM));
    if (family->has_command_escaped)
        figures_miss(figures, FIGURES_OF_THREADS & ~at_end, PERF_ESCAPED_AT_EXEC);
    if (!family->has_records)
        figures_miss(figures, FIGURE_BIT(FIGURE_MIGRATIONS), "/proc does not count migrations");
    if (threads->lacks_times)
        figures_miss(figures, FIGURES_TIMED, NO_SCHEDULER_TIMES);
}

/* Where threads were missed, the command's rusage has the better count of switches. Returns the
 * figures of threads that nothing makes up for. */
static figure_set make_up_for_threads(const struct family *family, struct figures *figures)
{
    const struct processes *processes = &family->processes;

    if (!processes->has_command_ended || !family->at_exec)
        return FIGURES_OF_THREADS;
    FOR_EACH_FIGURE (figure, FIGURES_SWITCHES)
        figures->value[figure] = greater(figures->value[figure], processes->value[figure]);
    return processes->lost_count || processes->members.count > 1
               ? FIGURES_OF_THREADS
               : FIGURES_OF_THREADS & ~FIGURES_SWITCHES;
}

/* What wake-ups may have been delayed by: each as long as those that could be checked, and one as
 * long as any delay. Other waits for a CPU count as one more of those checked. */
static int64_t hidden_delay_ns(const struct threads *threads, struct delays unchecked)
{
    int64_t other_ns = share_of(threads->known.total_ns, 1, threads->known.count);
    int64_t usual_ns =
        share_of(threads->checked.total_ns + other_ns, unchecked.count, threads->checked.count + 1);

    return lesser(unchecked.total_ns, usual_ns + threads->longest_delay_ns);
}

static void check_wake_ups(const struct threads *threads, struct figures *figures)
{
    static const char reason[] = "threads that ended soon after they woke may have waited longer "
                                 "for a CPU than could be seen";
    int64_t in_gaps_ns =
        lesser(hidden_delay_ns(threads, threads->elapsed.unchecked), threads->unchecked.total_ns);

    figures_allow_for(figures, FIGURES_NOT_RUNNING, hidden_delay_ns(threads, threads->unchecked),
                      reason);
    figures_allow_for(figures, FIGURE_RANGE(FIGURE_STARVED_NS, FIGURE_OFF_CPU_NS), in_gaps_ns,
                      reason);
    FOR_EACH_FIGURE (figure, FIGURES_WAITS)
        figures_allow_for(figures, FIGURE_BIT(figure), lesser(in_gaps_ns, figures->value[figure]),
                          reason);
}

/* The records saw more CPU time than the processes were charged with. A lone process can only have
 * been held up by a hypervisor or interrupts, but one of several may have been lost unseen. */
static void check_excess(const struct family *family, struct figures *figures)
{
    int64_t excess_ns = family->excess_cpu_ns, *value = figures->value;

    if (is_tolerable(excess_ns, value[FIGURE_CPU_NS]))
        return;
    if (family->has_steal || !family->processes.lost_count) {
        figures->clock_ran_ahead = true;
        figures_doubt(figures, FIGURE_RANGE(FIGURE_ON_CPU_NS, FIGURE_STARVED_NS), CLOCK_RAN_AHEAD);
    }
    if (family->processes.count == 1 && !family->processes.lost_count) {
        value[FIGURE_CPU_NS] -= excess_ns;
        value[FIGURE_RUNQUEUE_NS] += excess_ns;
        return;
    }
    doubt_share(figures,
                FIGURES_OF_PROCESSES | (figures->clock_ran_ahead ? FIGURES_NOT_RUNNING : 0),
                excess_ns, value[FIGURE_CPU_NS],
                family->processes.lost_count
                    ? LOST_PROCESS
                    : "the processes were charged less CPU time than they ran for: one ended "
                      "without being waited for, or a hypervisor took the time");
}

static int64_t exits_ns(const struct processes *processes)
{
    return (int64_t)processes->count * EXIT_NS + processes->value[FIGURE_FAULTS] * EXIT_PAGE_NS;
}

static void check_records(const struct family *family, struct figures *figures)
{
    const struct processes *processes = &family->processes;
    const struct threads *threads = &family->threads;
    int64_t cpu_ns = figures->value[FIGURE_CPU_NS];
    int64_t unseen_ns = family->unseen_cpu_ns - exits_ns(processes) - processes->blur_ns;
    int64_t between_records_ns =
        threads->value[FIGURE_SWITCHES] * SWITCH_NS + threads->exit_count * THREAD_EXIT_NS;

    if (threads->unrecorded_ns) {
        doubt_share(figures, make_up_for_threads(family, figures), threads->unrecorded_ns,
                    elapsed_total_ns(&threads->elapsed),
                    "some records of context switches were lost");
    } else if (family->has_escapee || family->has_command_escaped ||
               !is_tolerable(unseen_ns - between_records_ns, cpu_ns)) {
        figures->events_fell_short = true;
        doubt_share(figures, make_up_for_threads(family, figures), family->unseen_cpu_ns, cpu_ns,
                    NOT_FOLLOWED);
    } else if (!is_tolerable(unseen_ns, cpu_ns)) {
        doubt_share(figures, FIGURES_TIMED, unseen_ns, cpu_ns,
                    "much CPU time went into context switches and the ends of threads, outside "
                    "their records");
    }
    check_wake_ups(threads, figures);
    check_excess(family, figures);
}

static void check_polling(const struct family *family, struct figures *figures)
{
    const struct threads *threads = &family->threads;
    int64_t cpu_ns = figures->value[FIGURE_CPU_NS];
    figure_set doubtful = make_up_for_threads(family, figures);

    figures->blur_ns = family->processes.blur_ns;
    figures->clock_slack_ns = figures->blur_ns + exits_ns(&family->processes);
    /* However briefly a thread ran, it may have slept from one look to the next. */
    if (threads->cut_count || family->processes.has_reaped ||
        family->unseen_cpu_ns > THREAD_LEAST_NS)
        doubt_share(figures, doubtful, family->unseen_cpu_ns, cpu_ns,
                    "threads that ended count only up to their last reading");
    if (family->processes.has_reaped && !family->processes.has_command_ended)
        figures_allow_for(figures, FIGURES_CPU, 2 * proc_tick_ns(),
                          "/proc gives the time of children that have ended in steps of 10 ms");
    figures_allow_for(figures, FIGURE_RANGE(FIGURE_ON_CPU_NS, FIGURE_OFF_CPU_NS), threads->blur_ns,
                      "without records of switches, pmux cannot see which threads ran at once");
    FOR_EACH_FIGURE (figure, FIGURES_WAITS)
        figures_allow_for(figures, FIGURE_BIT(figure), figures->value[figure],
                          "without records of switches, waits are sampled");
}

static void check_causes(const struct elapsed *elapsed, struct figures *figures)
{
    FOR_EACH_FIGURE (figure, FIGURES_WAITS)
        figures_allow_for(figures, FIGURE_BIT(figure),
                          elapsed->inferred_ns[figure] + elapsed->unknown_ns,
                          "some waits were too short to be looked at one by one");
    if (!elapsed->quota.is_known)
        figures_allow_for(figures, FIGURE_BIT(FIGURE_THROTTLED_NS),
                          figures->value[FIGURE_STARVED_NS],
                          "the cgroup's CPU quota could not be read in time");
}

static void check_processes(const struct family *family, struct figures *figures)
{
    const struct processes *processes = &family->processes;
    figure_set doubtful = FIGURES_OF_PROCESSES;

    /* With records, check_excess has found out how much CPU time that is. */
    if (family->has_records && !family->threads.unrecorded_ns)
        doubtful &= ~FIGURES_CPU;
    if (processes->lost_count)
        figures_doubt(figures, doubtful,
                      processes->members.count
                          ? LOST_PROCESS
                          : "the process ended, and counts only up to its last reading");
    if (processes->has_unread_peak)
        figures_doubt(figures, FIGURE_BIT(FIGURE_PEAK_RSS),
                      "a process that ended or called exec counts only up to its last reading");
    if (processes->is_peak_unsure)
        figures_doubt(
            figures, FIGURE_BIT(FIGURE_PEAK_RSS),
            "the kernel's peak is that of pmux before the exec, so this is from readings");
}

void family_audit(const struct family *family, struct figures *figures)
{
    const struct threads *threads = &family->threads;

    FOR_EACH_FIGURE (figure, FIGURES_OF_PROCESSES)
        figures->value[figure] = family->processes.value[figure];
    FOR_EACH_FIGURE (figure, FIGURES_OF_THREADS)
        figures->value[figure] = threads->value[figure] + threads->elapsed.value[figure];
    figures->value[FIGURE_CPU_NS] = threads->value[FIGURE_CPU_NS] + family->unseen_cpu_ns;
    figures->is_at_rest = family->processes.has_command_ended ||
                          (family->has_records && family->looked_ns >= family->sampled_ns &&
                           !threads->counts.running && !threads->counts.ready);
    family_check_failures(family, figures);
    if (family->has_records)
        check_records(family, figures);
    else
        check_polling(family, figures);
    check_causes(&threads->elapsed, figures);
    check_processes(family, figures);
}
