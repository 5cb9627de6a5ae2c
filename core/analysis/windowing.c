#include "core/analysis/windowing.h"

#include <stdlib.h>
#include <string.h>

/* Work that waited longer than this to start had other work ahead of it. */
enum { QUEUED_NS = 1000000 };

struct held_record {
    struct period time;
    uint64_t launch_ns, id, queue, grid, workgroup, bytes;
    const char *name, *device, *region;
    size_t first_reading;
    uint32_t reading_count, run, pid, tid, flags;
    uint8_t kind;
    bool is_inside;
};

int windowing_prepare(struct windowing *windowing)
{
    struct manifest *manifest = windowing->activity->sums->manifest;
    const char *text = request_option(&manifest->request, WINDOW_OPTION);
    const char *captured = facts_get(manifest, WINDOW_OPTION);

    if (!text)
        return 0;
    if (captured && strcmp(captured, text) != 0)
        return fail(&manifest->error, -EINVAL,
                    "--window %s: the run recorded only its own window, %s", text, captured);
    windowing->is_set = true;
    if (window_parse(&windowing->window, text, &manifest->error) < 0)
        return fail(&manifest->error, -EINVAL, "--window: %s", manifest->error.message);
    return manifest->live ? facts_take(manifest, WINDOW_OPTION, text) : 0;
}

static bool is_work(uint32_t kind)
{
    return kind == PMUX_RECORD_DISPATCH || kind == PMUX_RECORD_COPY;
}

static const char *keep_text(struct windowing *windowing, const char *text, bool *complete)
{
    const char *copy = text ? map_intern(&windowing->texts, text) : NULL;

    *complete &= copy || !text;
    return copy;
}

int windowing_hold(struct windowing *windowing, const struct pmux_record *record)
{
    struct manifest *manifest = windowing->activity->sums->manifest;
    struct run_activity *run;
    struct held_record held;
    bool complete = true;

    if (!is_work(record->kind) && record->kind != PMUX_RECORD_SPAN &&
        record->kind != PMUX_RECORD_CALL && record->kind != PMUX_RECORD_MEMORY)
        return 0;
    if (record->flags & PMUX_SPAN_BOUNDS)
        return 0;
    if (!(run = activity_run(windowing->activity, record->run)))
        return -ENOMEM;
    if (manifest->states_start)
        run->start_ns = manifest->start_ns;
    held = (struct held_record){.time = {record->begin_ns, record->end_ns},
                                .launch_ns = record->launch_ns,
                                .id = record->id,
                                .queue = record->queue,
                                .grid = record->grid,
                                .workgroup = record->workgroup,
                                .bytes = record->bytes,
                                .first_reading = windowing->readings.count,
                                .reading_count = record->reading_count,
                                .run = record->run,
                                .pid = record->pid,
                                .tid = record->tid,
                                .flags = record->flags,
                                .kind = (uint8_t)record->kind};
    held.name = keep_text(windowing, record->name, &complete);
    held.device = keep_text(windowing, record->device, &complete);
    held.region = keep_text(windowing, record->region, &complete);
    for (uint32_t i = 0; i < record->reading_count && complete; i++) {
        struct pmux_reading reading = record->readings[i];

        reading.reason = keep_text(windowing, reading.reason, &complete);
        complete &= ARRAY_PUSH(windowing->readings, reading);
    }
    return complete && ARRAY_PUSH(windowing->held, held) ? 1 : manifest_no_memory(manifest);
}

/* ---- One run's window ---- */

static bool is_on_timeline(const struct held_record *held)
{
    return held->time.begin_ns && held->time.end_ns >= held->time.begin_ns;
}

#define EACH_TIMED(held, windowing, of_run)                                                        \
    FOR_EACH (held, (windowing)->held)                                                             \
        if (held->run == (of_run)->total->run && is_on_timeline(held))

static bool add_times(const struct windowing *windowing, struct run_activity *run)
{
    const struct window *window = &windowing->window;
    uint64_t row_ns = activity_row_time(windowing->activity, run), length_ns;
    struct period all = {UINT64_MAX, 0};

    EACH_TIMED(held, windowing, run)
    {
        all.begin_ns = earlier_of(all.begin_ns, held->time.begin_ns);
        all.end_ns = later_of(all.end_ns, held->time.end_ns);
    }
    if (run->start_ns)
        all = (struct period){run->start_ns, row_ns ? run->start_ns + row_ns : all.end_ns};
    length_ns = all.end_ns > all.begin_ns ? all.end_ns - all.begin_ns : 0;
    return window->begin_ns >= length_ns ||
           periods_add(&run->window,
                       (struct period){all.begin_ns + window->begin_ns,
                                       all.begin_ns + earlier_of(window->end_ns, length_ns)});
}

static bool add_ranges(const struct windowing *windowing, struct run_activity *run)
{
    bool complete = true;

    EACH_TIMED(held, windowing, run)
    {
        if (held->kind == PMUX_RECORD_SPAN &&
            window_names(&windowing->window, or_empty(held->name)))
            complete &= periods_add(&run->window, held->time);
    }
    periods_settle(&run->window);
    return complete;
}

/* A range's window takes the work that it launched, and lasts until that is done. */
static bool choose_work(struct windowing *windowing, struct run_activity *run)
{
    struct periods tails = {0};
    bool complete = true;

    EACH_TIMED(held, windowing, run)
    {
        uint64_t time_ns =
            windowing->window.range && held->launch_ns ? held->launch_ns : held->time.begin_ns;

        held->is_inside =
            is_work(held->kind) && periods_meet(&run->window, (struct period){time_ns, time_ns});
        if (held->is_inside && windowing->window.range && held->time.end_ns > time_ns)
            complete &= periods_add(&tails, (struct period){time_ns, held->time.end_ns});
    }
    periods_settle(&tails);
    complete = complete && periods_unite(&run->window, &tails);
    free(tails.items);
    return complete;
}

/* A backend need not record what was launched before the window, so the time for which the window's
 * first work was queued behind that is not known to be idle. */
static bool skip_unrecorded(const struct windowing *windowing, struct run_activity *run)
{
    const struct held_record **firsts = calloc(run->window.count + 1, sizeof(struct held_record *));

    if (!firsts)
        return false;
    EACH_TIMED(held, windowing, run)
    {
        const struct period *period = periods_from(&run->window, held->time.end_ns - 1);
        size_t i = period ? (size_t)(period - run->window.items) : 0;

        if (period && is_work(held->kind) && period->begin_ns < held->time.end_ns &&
            (!firsts[i] || held->time.begin_ns < firsts[i]->time.begin_ns))
            firsts[i] = held;
    }
    for (size_t i = 0; i < run->window.count; i++)
        if (firsts[i] && firsts[i]->launch_ns &&
            firsts[i]->time.begin_ns > firsts[i]->launch_ns + QUEUED_NS)
            run->window.items[i].begin_ns =
                later_of(run->window.items[i].begin_ns, firsts[i]->time.begin_ns);
    free(firsts);
    return true;
}

static int compare_holders(const struct held_record *a, const struct held_record *b)
{
    int order = strcmp(or_empty(a->device), or_empty(b->device));

    return order ? order : (a->pid > b->pid) - (a->pid < b->pid);
}

static int by_holder_and_time(const void *left, const void *right)
{
    const struct held_record *a = *(struct held_record *const *)left,
                             *b = *(struct held_record *const *)right;
    int order = compare_holders(a, b);

    return order ? order
                 : (a->time.begin_ns > b->time.begin_ns) - (a->time.begin_ns < b->time.begin_ns);
}

/* An amount of memory holds until the next one of its process and device. */
static bool choose_memory(struct windowing *windowing, const struct run_activity *run)
{
    ARRAY_OF(struct held_record *) amounts = {0};
    bool complete = true;

    FOR_EACH (held, windowing->held)
        if (held->run == run->total->run && held->kind == PMUX_RECORD_MEMORY)
            complete &= ARRAY_PUSH(amounts, held);
    if (amounts.count)
        qsort(amounts.items, amounts.count, sizeof(struct held_record *), by_holder_and_time);
    for (size_t i = 0; i < amounts.count; i++) {
        struct held_record *amount = amounts.items[i];
        struct period time = {amount->time.begin_ns, UINT64_MAX};

        if (i + 1 < amounts.count && compare_holders(amount, amounts.items[i + 1]) == 0)
            time.end_ns = amounts.items[i + 1]->time.begin_ns;
        amount->is_inside = periods_meet(&run->window, time);
    }
    free(amounts.items);
    return complete;
}

/* The longest range whose name contains the one that was asked for, or else the longest of all. */
static const char *example_range(const struct windowing *windowing, const struct run_activity *run)
{
    const char *best = NULL;
    uint64_t best_ns = 0;
    bool best_is_alike = false;

    EACH_TIMED(held, windowing, run)
    {
        uint64_t length_ns = held->time.end_ns - held->time.begin_ns;
        bool is_alike;

        if (held->kind != PMUX_RECORD_SPAN || !held->name)
            continue;
        is_alike = strcasestr(held->name, windowing->window.range);
        if (is_alike != best_is_alike ? is_alike : length_ns > best_ns) {
            best = held->name;
            best_ns = length_ns;
            best_is_alike = is_alike;
        }
    }
    return best;
}

static void remark_on_empty(const struct windowing *windowing, const struct run_activity *run)
{
    struct manifest *manifest = windowing->activity->sums->manifest;
    const char *range = windowing->window.range,
               *example = range ? example_range(windowing, run) : NULL;

    if (example)
        manifest_remark(manifest, PMUX_LEVEL_WARNING,
                        "--window: there is no range '%s'. One is '%.200s', and a * at the end "
                        "stands for any text",
                        range, example);
    else if (range)
        manifest_remark(manifest, PMUX_LEVEL_WARNING, "--window: there is no range '%s'", range);
    else
        manifest_remark(manifest, PMUX_LEVEL_WARNING, "--window: the run ends before it begins");
}

static bool is_whole_run(const struct window *window)
{
    return !window->range && !window->begin_ns && window->end_ns == UINT64_MAX;
}

static void choose_untimed(struct windowing *windowing, struct run_activity *run)
{
    FOR_EACH (held, windowing->held) {
        if (held->run != run->total->run || !is_work(held->kind) || is_on_timeline(held))
            continue;
        held->is_inside = is_whole_run(&windowing->window);
        /* Beside a timeline, a bare duration is of another pass. */
        run->lacks_untimed |= !held->is_inside && (!held->time.end_ns || !run->window.count);
    }
}

static int find_window(struct windowing *windowing, struct run_activity *run)
{
    struct manifest *manifest = windowing->activity->sums->manifest;
    const char *range = windowing->window.range;

    run->is_windowed = true;
    if (!(range ? add_ranges(windowing, run) : add_times(windowing, run)) ||
        !choose_work(windowing, run) || (manifest->was_live && !skip_unrecorded(windowing, run)) ||
        !choose_memory(windowing, run))
        return manifest_no_memory(manifest);
    choose_untimed(windowing, run);
    if (run->lacks_untimed)
        manifest_remark(manifest, PMUX_LEVEL_WARNING,
                        "--window: kernels that do not say when they ran are left out");
    else if (!run->window.count && !is_whole_run(&windowing->window))
        remark_on_empty(windowing, run);
    return 0;
}

/* ---- Releasing ---- */

static struct pmux_record record_of(const struct windowing *windowing,
                                    const struct held_record *held)
{
    return (struct pmux_record){
        .size = sizeof(struct pmux_record),
        .kind = held->kind,
        .run = held->run,
        .pid = held->pid,
        .tid = held->tid,
        .begin_ns = held->time.begin_ns,
        .end_ns = held->time.end_ns,
        .id = held->id,
        .queue = held->queue,
        .grid = held->grid,
        .workgroup = held->workgroup,
        .bytes = held->bytes,
        .name = held->name,
        .device = held->device,
        .region = held->region,
        .readings = held->reading_count ? &windowing->readings.items[held->first_reading] : NULL,
        .reading_count = held->reading_count,
        .reading_stride = sizeof(struct pmux_reading),
        .flags = held->flags,
        .launch_ns = held->launch_ns};
}

int windowing_release(struct windowing *windowing, held_visitor *visit, void *context)
{
    struct activity *activity = windowing->activity;
    int rc = 0;

    if (!windowing->held.count)
        return 0;
    for (size_t i = activity->ended; i < activity->runs.count && rc == 0; i++)
        rc = find_window(windowing, &activity->runs.items[i]);
    for (size_t i = 0; i < windowing->held.count && rc >= 0; i++) {
        const struct held_record *held = &windowing->held.items[i];
        const struct run_activity *run = activity_run(activity, held->run);
        struct pmux_record record = record_of(windowing, held);

        if (!run)
            rc = -ENOMEM;
        else if (is_work(held->kind))
            rc = visit(context, &record, held->is_inside);
        else if (held->is_inside ||
                 (held->kind != PMUX_RECORD_MEMORY && periods_meet(&run->window, held->time)))
            rc = visit(context, &record, true);
    }
    windowing->held.count = windowing->readings.count = 0;
    return rc;
}

void windowing_free(struct windowing *windowing)
{
    free(windowing->held.items);
    free(windowing->readings.items);
    map_free(&windowing->texts);
}
