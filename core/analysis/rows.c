/* Adds rows to the total, to their places and regions, and to the intervals that wait. */
#include "core/analysis/state.h"

#include "lib/support/number.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char *const place_names[PLACE_SCOPE_COUNT] = {"interval", "socket", "core", "cpu",
                                                           "thread"};

int rows_scale(struct analysis *analysis, const struct pmux_reading *readings, uint32_t count,
               uint64_t duration_ns)
{
    if (!ARRAY_RESERVE(analysis->addends, (size_t)count + DERIVED_COUNT))
        return analysis_out_of_memory(analysis);
    for (uint32_t i = 0; i < count; i++) {
        const struct pmux_reading *reading = &readings[i];
        struct series *series;

        if (reading->series >= analysis->table.series.count)
            return fail(&analysis->error, -EPROTO, "a reading is of a series that nobody declared");
        series = &analysis->table.series.items[reading->series];
        series->read = true;
        analysis->addends.items[i] = addend_of_reading(series, reading, &analysis->reasons);
        analysis->addends.items[i].weight = (double)duration_ns;
    }
    analysis->addends.count = count;
    return 0;
}

struct subject *rows_subject(struct analysis *analysis, enum scope_id scope, const void *key,
                             size_t length)
{
    struct subject *subject =
        analysis->key.failed ? NULL : scope_subject(&analysis->scopes[scope], key, length);

    if (!subject && analysis->scopes[scope].subjects.count >= SUBJECT_LIMIT)
        fail(&analysis->error, 0,
             "the input has more than %d kernels, functions, regions or threads", SUBJECT_LIMIT);
    else if (!subject)
        analysis_out_of_memory(analysis);
    return subject;
}

int rows_add(struct analysis *analysis, enum scope_id scope, struct subject *subject, uint32_t run,
             uint64_t slice)
{
    struct tally *tally;

    if (!subject)
        return -ENOMEM;
    tally = scope_tally(&analysis->scopes[scope], subject, analysis->part, run);
    if (!tally || !subject->label.id ||
        !amounts_add(&tally->amounts, analysis->addends.items, analysis->addends.count, slice))
        return analysis_out_of_memory(analysis);
    return 0;
}

/* ---- Places ---- */

/* Without a topology, Linux's usual numbering is assumed: all first threads, then all second. */
static void guess_core(struct analysis *analysis, struct pmux_row *row)
{
    const struct request *request = &analysis->request;
    double cpus = 0;

    hardware_constant(&analysis->hardware, HOST_DEVICE, "num_cpus", &cpus);
    FOR_EACH (setting, request->settings)
        if (strncmp(*setting, "num_cpus=", strlen("num_cpus=")) == 0)
            number_parse(strchr(*setting, '=') + 1, &cpus);
    if (cpus == 0 && request->smt == PMUX_SMT_ON &&
        hardware_constant(&analysis->hardware, HOST_DEVICE, "captured_cpus", &cpus) &&
        !analysis->slice_count)
        analysis_remark(analysis, PMUX_LEVEL_INFO,
                        "CPUs N and N + %.0f are taken to share a core; if the machine has more "
                        "CPUs than the capture, give --set num_cpus=N",
                        cpus / 2);
    if (request->smt == PMUX_SMT_OFF)
        row->core = row->cpu;
    else if (request->smt == PMUX_SMT_ON && cpus >= 2 && cpus <= CPU_LIMIT)
        row->core = row->cpu % ((uint32_t)cpus / 2);
    else
        return;
    row->flags |= PMUX_ROW_CORE;
}

static struct subject *find_place(struct analysis *analysis, enum scope_id scope,
                                  const struct pmux_row *row)
{
    const uint64_t orders[] = {0, row->socket, (uint64_t)row->socket << 32 | row->core, row->cpu,
                               row->tid};
    struct subject *subject = rows_subject(analysis, scope, &orders[scope], sizeof *orders);
    struct arena *memory = &analysis->scopes[scope].memory;

    if (!subject || subject->label.id)
        return subject;
    subject->order = orders[scope];
    if (scope == SCOPE_TOTAL)
        subject->label.id = "";
    else if (scope == SCOPE_CORE)
        subject->label.id = arena_printf(memory, "S%u-C%u", row->socket, row->core);
    else
        subject->label.id = arena_printf(memory, "%" PRIu64, subject->order);
    return subject;
}

const char *rows_part_label(struct analysis *analysis, uint32_t run)
{
    char text[NUMBER_SIZE + 8];

    if (analysis->part || facts_get(analysis, "ranks"))
        return analysis->parts.items[analysis->part].rank;
    if (!run && !facts_get(analysis, "runs"))
        return NULL;
    snprintf(text, sizeof text, "run %u", run + 1);
    return map_intern(&analysis->reasons.texts, text);
}

static int add_to_interval(struct analysis *analysis, enum scope_id scope, struct subject *subject,
                           const struct pmux_row *row)
{
    struct stream *stream = &analysis->streams[scope];
    uint64_t slice = analysis->interval.slice;
    struct pending *pending;

    if (subject->interval != slice) {
        if (!(pending = stream_add(analysis, stream)))
            return -ENOMEM;
        subject->interval = slice;
        subject->pending = stream->count - 1;
        pending->row.label = (struct pmux_label){
            .begin_ns = analysis->start_ns + row->time_ns -
                        (row->duration_ns < row->time_ns ? row->duration_ns : row->time_ns),
            .end_ns = analysis->start_ns + row->time_ns,
            .part = rows_part_label(analysis, row->run)};
        if (scope == SCOPE_TOTAL)
            snprintf(pending->id, sizeof pending->id, "%" PRIu64 ".%09" PRIu64,
                     row->time_ns / 1000000000, row->time_ns % 1000000000);
        else
            snprintf(pending->id, sizeof pending->id, "%s", subject->label.id);
    }
    pending = &stream->pending.items[subject->pending];
    return amounts_add(&pending->amounts, analysis->addends.items, analysis->addends.count, slice)
               ? 0
               : analysis_out_of_memory(analysis);
}

static bool streams_intervals(const struct analysis *analysis, enum scope_id scope)
{
    const struct writer *writer = analysis->options.writer;

    return writer && (analysis->request.by & BY_INTERVAL ||
                      (scope == SCOPE_TOTAL && writer->calls.flags & PMUX_WRITE_INTERVALS));
}

int rows_add_to_places(struct analysis *analysis, const struct pmux_row *where, uint64_t slice)
{
    static const unsigned asked[] = {0, BY_SOCKET, BY_CORE, BY_CPU, BY_THREAD};
    static const unsigned known[] = {0, PMUX_ROW_SOCKET, PMUX_ROW_CORE, PMUX_ROW_CPU,
                                     PMUX_ROW_THREAD};
    int rc = 0;

    for (enum scope_id scope = 0; scope < PLACE_SCOPE_COUNT && rc == 0; scope++) {
        struct subject *subject;

        if (scope && !(analysis->request.by & asked[scope] && where->flags & known[scope]))
            continue;
        subject = find_place(analysis, scope, where);
        rc = rows_add(analysis, scope, subject, where->run, slice);
        if (rc == 0 && where->flags & PMUX_ROW_INTERVAL && streams_intervals(analysis, scope))
            rc = add_to_interval(analysis, scope, subject, where);
    }
    return rc;
}

int rows_flush(struct analysis *analysis)
{
    int rc = 0;

    for (size_t i = 0; i < PLACE_SCOPE_COUNT && rc == 0; i++)
        rc = stream_write(analysis, &analysis->streams[i], place_names[i], PMUX_TABLE_INTERVALS);
    analysis->interval.open = false;
    return rc;
}

static int enter_interval(struct analysis *analysis, const struct pmux_row *row)
{
    size_t waiting = 0;
    int rc = 0;

    if (analysis->interval.open && analysis->interval.time_ns == row->time_ns &&
        analysis->interval.run == row->run)
        return 0;
    for (size_t i = 0; i < PLACE_SCOPE_COUNT; i++)
        waiting = analysis->streams[i].count > waiting ? analysis->streams[i].count : waiting;
    if (waiting >= PROGRAM_ROWS)
        rc = rows_flush(analysis);
    analysis->interval.slice = ++analysis->slice_count + 1;
    analysis->interval.time_ns = row->time_ns;
    analysis->interval.run = row->run;
    analysis->interval.open = analysis->has_intervals = true;
    return rc;
}

/* ---- Regions ---- */

size_t region_parent_length(const char *path, size_t length)
{
    size_t parent = 0;

    for (size_t i = 0; i < length; i += 1u + (path[i] == '\\'))
        parent = path[i] == '/' ? i : parent;
    return parent;
}

struct subject *rows_region(struct analysis *analysis, const char *path, size_t length)
{
    struct subject *subject = rows_subject(analysis, SCOPE_REGION, path, length);
    struct scope *scope = &analysis->scopes[SCOPE_REGION];

    if (subject)
        subject->label.id = scope->keys.entries.items[subject - scope->subjects.items].key;
    return subject;
}

static int add_to_region(struct analysis *analysis, const struct pmux_row *row)
{
    struct scope *threads = &analysis->scopes[SCOPE_REGION_THREAD];
    struct subject *subject = rows_region(analysis, row->region, strlen(row->region));
    int rc = rows_add(analysis, SCOPE_REGION, subject, row->run, 1);

    if (rc < 0 || !(analysis->request.by & BY_THREAD && row->flags & PMUX_ROW_THREAD))
        return rc;
    analysis->key.length = 0;
    buffer_printf(&analysis->key, "%u:%s", row->tid, row->region);
    subject = rows_subject(analysis, SCOPE_REGION_THREAD, analysis->key.data, analysis->key.length);
    if (subject) {
        subject->label.id = threads->keys.entries.items[subject - threads->subjects.items].key;
        subject->order = row->tid;
    }
    return rows_add(analysis, SCOPE_REGION_THREAD, subject, row->run, 1);
}

int rows_take(struct analysis *analysis, const struct pmux_row *row)
{
    struct pmux_row where = *row;
    int rc;

    if (analysis->filters.has_cpus && row->flags & PMUX_ROW_CPU &&
        !cpulist_has(&analysis->filters.cpus, row->cpu))
        return 0;
    if (row->duration_ns) {
        if ((rc = sink_derived(analysis, HOST_DEVICE, DERIVED_DURATION)) < 0)
            return rc;
        analysis->addends.items[analysis->addends.count++] =
            addend_of_count(rc, KIND_ELAPSED, row->duration_ns);
    }
    if (row->region)
        return add_to_region(analysis, row);
    if (analysis->request.by & BY_CORE &&
        (row->flags & (PMUX_ROW_CPU | PMUX_ROW_CORE)) == PMUX_ROW_CPU)
        guess_core(analysis, &where);
    if (!(row->flags & PMUX_ROW_INTERVAL))
        return rows_add_to_places(analysis, &where, 1);
    rc = enter_interval(analysis, row);
    return rc < 0 ? rc : rows_add_to_places(analysis, &where, analysis->interval.slice);
}
