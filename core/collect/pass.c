/* One pass: prepares the target, counts until it ends, and hands over the counts. */
#include "core/collect/collector.h"
#include "core/collect/launch.h"
#include "core/collect/recorders.h"
#include "core/collect/sets.h"
#include "core/collect/targets.h"
#include "core/regions/channel.h"
#include "lib/support/clock.h"
#include "lib/support/window.h"

#include <malloc.h>
#include <stdlib.h>

/* Evaluating and writing cost far less for several intervals at once, and no eye is quicker. */
static const uint64_t FLUSH_NS = 50000000;

struct pass {
    struct collector *collector;
    const struct round *round;
    unsigned run, number;
    bool is_timed; /* the first pass of a run gives its elapsed time and its intervals */
    struct launch launch;
    struct region_channel *regions;
    struct recorders recorders;
    struct sets sets;
    uint64_t start_ns, emitted_ns, flushed_ns, end_ns;
};

/* Whether each group is read once and in one place, and no sampled event needs a counter. */
static bool takes_totals(const struct pass *pass)
{
    const struct collect_options *options = pass->collector->options;
    const struct request *request = &pass->collector->session->request;

    return options->kind == PMUX_TARGET_COMMAND && !options->interval_ns && !options->delay_ns &&
           !(request->by & (BY_CPU | BY_CORE | BY_SOCKET)) && !request_option(request, "cpus") &&
           !pass->round->sampled.groups.count;
}

static void limit_waits(struct pass *pass, uint64_t from_ns, uint64_t until_ns)
{
    __atomic_store_n(&pass->collector->gate.waits_from_ns, from_ns, __ATOMIC_RELAXED);
    __atomic_store_n(&pass->collector->gate.waits_until_ns, until_ns, __ATOMIC_RELAXED);
}

static int begin_records(struct pass *pass)
{
    struct collector *collector = pass->collector;
    const struct round *round = pass->round;
    struct pmux_record_request request = {
        .size = sizeof request,
        .flags = collector->options->stacks ? PMUX_RECORD_STACKS : 0,
        .run = pass->run,
        .pass = collector->pass_base + pass->number,
        .pass_count = collector->pass_base + round->counted.pass_count,
        .sink = &collector->gate.sink,
        .launch = collector_can_rerun(collector) ? &pass->launch.calls : NULL};
    struct region_pass place = {pass->run, pass->number, collector->group_base,
                                collector->pass_base, takes_totals(pass)};
    int rc = 0;

    limit_waits(pass, UINT64_MAX, UINT64_MAX);
    if (request.launch && round->request)
        rc = region_channel_open(round->request, request.launch, &place, &pass->regions,
                                 collector->error);
    if (pass->regions)
        collector->session->shared_memory =
            (struct memory_lender){region_channel_share, pass->regions};
    if (rc == 0 && !collector->pass_base)
        rc = recorders_trace(&pass->recorders, &round->counted, request, collector->error);
    if (rc == 0 && pass->is_timed && collector->session->request.by & BY_WAIT)
        rc = recorders_follow_waits(&pass->recorders, request, collector->error);
    if (rc == 0 && !pass->number)
        rc = recorders_sample(&pass->recorders, &round->sampled, request, collector->error);
    return rc;
}

static int open_targets(struct pass *pass)
{
    const struct collector *collector = pass->collector;
    struct pmux_error *error = collector->error;
    target_array targets = {0};
    int rc = targets_list(collector->options, pass->launch.child, &collector->session->host,
                          &targets, error);

    FOR_EACH (target, targets) {
        if (rc == 0)
            rc = recorders_attach(&pass->recorders, target, error);
        if (collector->options->delay_ns)
            target->flags = 0;
    }
    FOR_EACH (group, pass->round->counted.groups)
        if (rc == 0 && group->pass == pass->number && group->scope != PMUX_SCOPE_DISPATCH)
            rc = sets_add(&pass->sets, group, targets.items, targets.count, error);
    free(targets.items);
    return rc;
}

static int emit(struct pass *pass, uint64_t now_ns, bool may_wait)
{
    struct collector *collector = pass->collector;
    struct pmux_row span = {.size = sizeof span, .run = pass->run};
    int rc;

    if (pass->is_timed)
        span.duration_ns = now_ns - pass->emitted_ns;
    if (pass->is_timed && collector->options->interval_ns) {
        span.flags = PMUX_ROW_INTERVAL;
        span.time_ns = now_ns - pass->start_ns;
    }
    pass->emitted_ns = now_ns;
    rc = sets_read(&pass->sets, &span, collector->error);
    if (rc == 0 && pass->regions && takes_totals(pass))
        rc = region_channel_make_up(pass->regions, collector->sink, pass->sets.changes.items,
                                    pass->sets.changes.count, collector->error);
    if (rc < 0 ||
        (may_wait && now_ns + collector->options->interval_ns < pass->flushed_ns + FLUSH_NS))
        return rc;
    pass->flushed_ns = now_ns;
    rc = sets_emit(&pass->sets, collector->sink);
    return rc < 0 || !span.flags ? rc : analysis_flush(collector->analysis, collector->error);
}

static int wait_until(struct pass *pass, uint64_t deadline_ns)
{
    return watch_wait(&pass->collector->watch, pass->launch.child, deadline_ns,
                      pass->collector->error);
}

/* Deadlines are multiples of the period, so a late reading does not move the later ones. */
static int count_to_end(struct pass *pass)
{
    uint64_t period_ns = pass->is_timed ? pass->collector->options->interval_ns : 0;
    bool has_window = request_option(&pass->collector->session->request, WINDOW_OPTION);
    int rc = 0;

    if (pass->is_timed && (!pass->run || period_ns || has_window))
        rc = describe_number(pass->collector, "start_ns", pass->start_ns);
    while (rc == 0) {
        uint64_t past_ns = pass->emitted_ns - pass->start_ns;

        rc = wait_until(pass, period_ns ? pass->emitted_ns - past_ns % period_ns + period_ns : 0);
        pass->end_ns = clock_now_ns();
        if (rc == 0)
            rc = emit(pass, pass->end_ns, true);
    }
    return rc;
}

/* 1 if there was something to count, 0 if the target ended within the delay, or a failure. */
static int follow(struct pass *pass)
{
    struct collector *collector = pass->collector;
    uint64_t delay_ns = collector->options->delay_ns;
    int rc = 0;

    /* Sets are read in the order in which they start, so each counts for the time from the first
     * start to the first reading. A command's count from its exec. */
    pass->start_ns = clock_now_ns() + delay_ns;
    if (!delay_ns)
        sets_start(&pass->sets);
    if (!delay_ns && collector->options->kind == PMUX_TARGET_COMMAND)
        pass->start_ns = clock_now_ns();
    pass->emitted_ns = pass->start_ns;
    limit_waits(pass, pass->start_ns, UINT64_MAX);
    /* Records of the first pass can arrive with the last. */
    if (delay_ns && (pass->is_timed || !pass->round->request))
        __atomic_store_n(&collector->gate.opens_ns, pass->start_ns, __ATOMIC_RELAXED);
    if (pass->launch.child && (rc = launch_release(&pass->launch, collector->error)) < 0) {
        collector->result->not_started = true;
        return rc;
    }
    if (delay_ns && (rc = wait_until(pass, pass->start_ns)) > 0)
        return sink_note(collector->sink, PMUX_LEVEL_WARNING,
                         "the target ended within the delay, so nothing was counted");
    if (delay_ns)
        sets_start(&pass->sets);
    if (rc == 0)
        rc = count_to_end(pass);
    /* A report that cannot be written is no reason to cut the command short. */
    if (rc < 0 && pass->launch.child)
        watch_wait(&collector->watch, pass->launch.child, 0, &(struct pmux_error){""});
    return rc;
}

/* A pass that was cut short would not be comparable with the whole ones before it. Where some of
 * it is already in the report, the rest must follow. */
static bool is_left_out(struct pass *pass)
{
    struct collector *collector = pass->collector;
    bool has_streamed =
        pass->is_timed && (pass->recorders.all.count || collector->options->interval_ns);

    collector->interrupted = watch_is_interrupted(&collector->watch);
    if (!collector->interrupted || (pass->is_timed && !pass->run))
        return false;
    sink_note(collector->sink, PMUX_LEVEL_WARNING, "pass %u of run %u was interrupted, and %s",
              collector->pass_base + pass->number + 1, pass->run + 1,
              has_streamed ? "pulls the means down" : "its counts are left out");
    return !has_streamed;
}

static int hand_over(struct pass *pass)
{
    struct collector *collector = pass->collector;
    int rc;

    limit_waits(pass, pass->start_ns, pass->end_ns);
    if (is_left_out(pass))
        return 0;
    if (pass->is_timed) {
        collector->whole_runs++;
        collector->elapsed_ns += pass->end_ns - pass->start_ns;
    }
    rc = pass->round->request ? emit(pass, pass->end_ns, false) : 0;
    sets_stop(&pass->sets);
    return rc < 0 || !pass->regions
               ? rc
               : region_channel_collect(pass->regions, collector->sink,
                                        collector->options->delay_ns, pass->end_ns - pass->start_ns,
                                        collector->error);
}

static void take_status(struct collector *collector, int status, int signal)
{
    int *first = &collector->result->status;

    if (watch_has_received(&collector->watch, signal)) {
        collector->interrupted = true;
        collector->result->died_of_interrupt = signal == SIGINT;
    }
    if (collector->has_status && status != *first && !collector->interrupted)
        sink_note(collector->sink, PMUX_LEVEL_WARNING,
                  "the command did not end alike each time, so its counts may not be comparable");
    *first = *first ? *first : status;
    collector->has_status = true;
    collector->interrupted |= status == 128 + SIGINT;
}

int pass_run(struct collector *collector, const struct round *round, unsigned run, unsigned number)
{
    struct pass pass = {.collector = collector,
                        .round = round,
                        .run = run,
                        .number = number,
                        .is_timed = !collector->pass_base && !number,
                        .recorders = {.session = collector->session},
                        .sets = {.session = collector->session}};
    const struct strings *command = &collector->options->command;
    int rc = launch_open(&pass.launch, command, collector->error), status;

    if (rc == 0)
        rc = begin_records(&pass);
    /* The kernel counts the memory that the command is forked with towards its peak. */
    if (run || number || collector->pass_base)
        malloc_trim(0);
    if (rc == 0 && command->count)
        rc = launch_fork(&pass.launch, &collector->watch, collector->error);
    if (rc == 0)
        rc = open_targets(&pass);
    if (rc == 0 && (rc = follow(&pass)) > 0)
        rc = hand_over(&pass);
    sets_free(&pass.sets);
    status = launch_close(&pass.launch);
    rc = recorders_end(&pass.recorders, rc, collector->error);
    collector->session->shared_memory = (struct memory_lender){0};
    region_channel_close(pass.regions);
    take_status(collector, status, pass.launch.signal);
    return rc;
}
