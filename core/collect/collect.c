/* Decides how often the command runs, and what each start of it counts. */
#include "core/collect/collector.h"

#include "core/collect/late_plan.h"
#include "lib/support/buffer.h"

#include <string.h>

/* Waits are followed from the attach until the sets are closed, which is longer than they count. */
static int pass_wait(const struct gate *gate, const struct pmux_record *record)
{
    uint64_t from_ns = __atomic_load_n(&gate->waits_from_ns, __ATOMIC_RELAXED);
    uint64_t until_ns = __atomic_load_n(&gate->waits_until_ns, __ATOMIC_RELAXED);
    struct pmux_record part;

    if (!record->begin_ns || (record->begin_ns >= from_ns && record->end_ns <= until_ns))
        return gate->next->record(gate->next, record);
    if (record->end_ns <= from_ns || record->begin_ns >= until_ns)
        return 0;
    adopt(&part, sizeof part, record);
    part.size = sizeof part;
    part.begin_ns = part.begin_ns > from_ns ? part.begin_ns : from_ns;
    part.end_ns = part.end_ns < until_ns ? part.end_ns : until_ns;
    part.weight = (uint64_t)((double)part.weight * (double)(part.end_ns - part.begin_ns) /
                             (double)(record->end_ns - record->begin_ns));
    return gate->next->record(gate->next, &part);
}

static int pass_gate(const struct pmux_sink *sink, const struct pmux_record *record)
{
    const struct gate *gate = (const struct gate *)sink;
    bool is_timed = record->kind <= PMUX_RECORD_SAMPLE && record->begin_ns;

    if (record->kind == PMUX_RECORD_WAIT)
        return pass_wait(gate, record);
    if (is_timed && record->begin_ns < __atomic_load_n(&gate->opens_ns, __ATOMIC_RELAXED))
        return 0;
    return gate->next->record(gate->next, record);
}

/* Frees the round's plans. */
static int run_round(struct collector *collector, struct round *round, int rc)
{
    const struct collect_options *options = collector->options;
    unsigned passes = round->request ? round->counted.pass_count : 1;

    if (rc == 0)
        rc = plan_declare(&round->counted, collector->group_base, collector->pass_base,
                          collector->sink);
    for (unsigned run = 0; run < options->runs; run++)
        for (unsigned pass = 0; pass < passes && rc == 0 && !collector->interrupted; pass++) {
            if (options->progress && (options->runs > 1 || passes > 1 || collector->pass_base))
                options->progress(run + 1, options->runs, collector->pass_base + pass + 1);
            rc = pass_run(collector, round, run, pass);
        }
    collector->group_base += (uint32_t)round->counted.groups.count;
    collector->pass_base += passes;
    plan_free(&round->counted);
    plan_free(&round->sampled);
    return rc;
}

/* Counts the children of the bottleneck. 1 if it has any, 0 if not, or a failure. */
static int drill_below(struct collector *collector, const struct bottleneck *found,
                       struct buffer *drilled)
{
    const char *name = found->name;
    struct request request = collector->session->request;
    struct round round = {.request = &request};
    int rc;

    request.metrics = (struct strings){&name, 1, 1};
    request.events = (struct strings){0};
    request.level = found->depth + 1;
    rc = plan_build(collector->session, &request, true, &round.counted, collector->error);
    if (rc == 0 && (round.counted.depth <= found->depth || !round.counted.groups.count)) {
        plan_free(&round.counted);
        return 0;
    }
    buffer_printf(drilled, "%s\n", name);
    if (rc == 0)
        rc = drilled->failed
                 ? fail_memory(collector->error)
                 : collector->sink->fact(collector->sink, FACT_DRILLED, buffer_text(drilled));
    rc = run_round(collector, &round, rc);
    return rc < 0 ? rc : 1;
}

static int drill(struct collector *collector)
{
    struct buffer drilled = {0};
    struct bottleneck found;
    int rc = 1;

    for (unsigned depth = 1;
         rc > 0 && depth < collector->options->drill_level && !collector->interrupted; depth++) {
        rc = analysis_bottleneck(collector->analysis, &found, collector->error);
        if (rc == 0 && found.depth == depth)
            rc = drill_below(collector, &found, &drilled);
    }
    buffer_free(&drilled);
    return rc < 0 ? rc : 0;
}

static int run_rounds(struct collector *collector)
{
    const struct request *request = &collector->session->request;
    struct round round = {.request = request}, sampling = {0};
    int rc = plan_build_first(collector->session, collector->sink, collector_can_rerun(collector),
                              &round.counted, collector->error);
    bool samples_later;

    if (rc == 0 && sampling_is_wanted(collector))
        rc = sampling_plan_first(collector, &round);
    samples_later = rc > 0;
    if ((rc = run_round(collector, &round, rc < 0 ? rc : 0)) < 0 || (rc = drill(collector)) < 0)
        return rc;
    if (!samples_later || collector->interrupted)
        return 0;
    rc = sampling_plan_bottleneck(collector, &sampling.sampled);
    if (rc < 0 || sampling.sampled.groups.count)
        return run_round(collector, &sampling, rc);
    plan_free(&sampling.sampled);
    return 0;
}

static int check_cpus(const struct session *session, struct pmux_error *error)
{
    const char *asked = request_option(&session->request, "cpus");
    struct cpulist cpus = {0};

    if (asked && !cpulist_parse(&cpus, asked))
        return fail(error, -EINVAL, "'%s' is not a list of CPUs such as 0-3,8", asked);
    for (int cpu = cpulist_next(&cpus, -1); cpu >= 0; cpu = cpulist_next(&cpus, cpu))
        if (!cpulist_has(&session->machine.online, (unsigned)cpu))
            return fail(error, -EINVAL, "CPU %d is not online", cpu);
    return 0;
}

int collect(struct session *session, struct analysis *analysis,
            const struct collect_options *options, struct collect_result *result,
            struct pmux_error *error)
{
    const struct pmux_sink *sink = analysis_sink(analysis);
    struct collector collector = {.session = session,
                                  .analysis = analysis,
                                  .sink = sink,
                                  .options = options,
                                  .result = result,
                                  .gate = {.sink = *sink, .next = sink},
                                  .error = error};
    int rc = watch_open(&collector.watch, options, error);

    collector.gate.sink.record = pass_gate;
    /* These two run the command again for a device's counters, so they must know of it. */
    if (!session->request.no_multiplex && !options->drill_level)
        session->takes_late_devices = analysis;
    if (rc == 0 && (rc = session_open_backends(session, options->kind, error)) == 0 &&
        (rc = check_cpus(session, error)) == 0 && (rc = describe_start(&collector)) == 0 &&
        (rc = plan_declare_machine(session, sink)) == 0 && (rc = run_rounds(&collector)) == 0)
        rc = describe_end(&collector);
    watch_close(&collector.watch);
    result->signal = collector.watch.signal;
    return analysis_explain(analysis, rc, error);
}

void collect_die_with_command(const struct collect_result *result)
{
    if (!result->died_of_interrupt)
        return;
    fflush(NULL);
    signal(SIGINT, SIG_DFL);
    raise(SIGINT);
}
