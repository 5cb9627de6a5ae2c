/* Writes the total and the other scopes once the input has ended. */
#include "core/analysis/merge.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct summary {
    struct analysis *analysis;
    enum scope_id scope;
    ARRAY_OF(struct row) rows, exclusive;
    struct layout layout;
    double *sampled; /* all the functions' weight, of which a line's share is taken too */
    struct arena memory;
};

static const struct scope_rule {
    const char *name;
    enum layout_kind kind;
    unsigned by;
    const char *lacking; /* what the input must have for --by */
} rules[SCOPE_COUNT] = {
    [SCOPE_TOTAL] = {"total", LAYOUT_TOTAL, 0, NULL},
    [SCOPE_SOCKET] = {"socket", LAYOUT_PLACES, BY_SOCKET, "counts of single sockets"},
    [SCOPE_CORE] = {"core", LAYOUT_PLACES, BY_CORE,
                    "counts of single cores; for counts of CPUs, give --smt on or off"},
    [SCOPE_CPU] = {"cpu", LAYOUT_PLACES, BY_CPU, "counts of single CPUs"},
    [SCOPE_THREAD] = {"thread", LAYOUT_PLACES, BY_THREAD,
                      "counts of single threads, which come from regions, samples or -p"},
    [SCOPE_REGION] = {"region", LAYOUT_PLACES, BY_REGION, "regions"},
    [SCOPE_REGION_THREAD] = {"thread", LAYOUT_PLACES, 0, NULL},
    [SCOPE_FUNCTION] = {"function", LAYOUT_SAMPLES, BY_FUNCTION, "samples"},
    [SCOPE_LINE] = {"line", LAYOUT_SAMPLES, BY_LINE, "samples with source lines; build with -g"},
    [SCOPE_KERNEL] = {"kernel", LAYOUT_KERNELS, BY_KERNEL | BY_DISPATCH, "kernel dispatches"},
};

static void summary_free(struct summary *summary)
{
    FOR_EACH (row, summary->rows)
        free(row->values.items);
    FOR_EACH (row, summary->exclusive)
        free(row->values.items);
    free(summary->rows.items);
    free(summary->exclusive.items);
    layout_free(&summary->layout);
    arena_free(&summary->memory);
}

static struct row *add_row(struct summary *summary, struct subject *subject)
{
    bool of_kernel = summary->scope == SCOPE_KERNEL;
    struct row row = {.label = subject->label,
                      .device = subject->device,
                      .members = {of_kernel || summary->scope == SCOPE_TOTAL,
                                  of_kernel ? subject : NULL, ANY, ANY},
                      .subject = subject};

    row.members.applies &= summary->analysis->members.count > 0;
    return ARRAY_PUSH(summary->rows, row) ? &summary->rows.items[summary->rows.count - 1] : NULL;
}

static int gather(struct summary *summary)
{
    static struct subject nothing = {.label = {.id = ""}};
    struct analysis *analysis = summary->analysis;
    int rc = 0;

    FOR_EACH (subject, analysis->scopes[summary->scope].subjects) {
        struct row *row = subject->newest ? add_row(summary, subject) : NULL;

        if (subject->newest && !row)
            return analysis_out_of_memory(analysis);
        if (row && (rc = merge_subject(analysis, summary->scope, subject, &row->values)) < 0)
            return rc;
    }
    if (summary->scope == SCOPE_TOTAL && !summary->rows.count && !add_row(summary, &nothing))
        return analysis_out_of_memory(analysis);
    summary->layout.kind = rules[summary->scope].kind;
    return 0;
}

/* A path comes right after its parent's, so the separator sorts before every other character. */
static int compare_paths(const char *a, const char *b)
{
    while (*a && *a == *b)
        a++, b++;
    return (*a == '/' ? 1 : 2 * (unsigned char)*a) - (*b == '/' ? 1 : 2 * (unsigned char)*b);
}

static int compare_rows(const void *left, const void *right, void *context)
{
    const struct row *a = left, *b = right;
    const struct summary *summary = context;
    int order;

    if (a->weight != b->weight)
        return a->weight < b->weight ? 1 : -1;
    if (summary->layout.kind == LAYOUT_PLACES && a->subject->order != b->subject->order)
        return a->subject->order < b->subject->order ? -1 : 1;
    order = compare_paths(a->label.id, b->label.id);
    return order ? order : (a->subject > b->subject) - (a->subject < b->subject);
}

static int arrange(struct summary *summary)
{
    size_t top = summary->analysis->request.top;
    enum layout_kind kind = summary->layout.kind;
    int rc = kind == LAYOUT_SAMPLES ? samples_describe(summary->analysis, summary->rows.items,
                                                       summary->rows.count, summary->sampled)
             : kind == LAYOUT_KERNELS
                 ? dispatches_describe(summary->analysis, summary->rows.items, summary->rows.count)
                 : 0;

    qsort_r(summary->rows.items, summary->rows.count, sizeof *summary->rows.items, compare_rows,
            summary);
    while (kind >= LAYOUT_KERNELS && top && summary->rows.count > top)
        free(summary->rows.items[--summary->rows.count].values.items);
    return rc;
}

static int add_spreads(struct summary *summary, struct pmux_table *table)
{
    struct analysis *analysis = summary->analysis;
    size_t columns = summary->layout.columns.count;
    struct pmux_spread *spreads;
    int rc = 0;

    if (analysis->parts.count < 2 && analysis->parts.items[0].run_count < 2)
        return 0;
    if (!(spreads = ARENA_NEW(&summary->memory, struct pmux_spread, summary->rows.count * columns)))
        return analysis_out_of_memory(analysis);
    table->flags = analysis->parts.count > 1 ? PMUX_TABLE_RANKS : PMUX_TABLE_RUNS;
    table->spreads = spreads;
    for (size_t i = 0; i < summary->rows.count && rc == 0; i++)
        rc = merge_spreads(analysis, summary->scope, &summary->layout, &summary->rows.items[i],
                           spreads + i * columns);
    return rc;
}

static int add_exclusive(struct summary *summary, struct pmux_table *table)
{
    size_t count = summary->rows.count;
    struct pmux_cell *cells;
    int rc;

    if (summary->scope != SCOPE_REGION && summary->scope != SCOPE_REGION_THREAD)
        return 0;
    cells = ARENA_NEW(&summary->memory, struct pmux_cell, count * summary->layout.columns.count);
    if (!cells || !ARRAY_EXTEND(summary->exclusive, count))
        return analysis_out_of_memory(summary->analysis);
    table->exclusive = cells;
    rc = exclusive_rows(summary->analysis, summary->rows.items, count, summary->exclusive.items);
    return rc < 0 ? rc
                  : layout_evaluate(summary->analysis, &summary->layout, summary->exclusive.items,
                                    count, cells);
}

static int write_scope(struct analysis *analysis, enum scope_id scope, double *sampled)
{
    struct summary summary = {.analysis = analysis, .scope = scope, .sampled = sampled};
    struct pmux_table table = {.scope = rules[scope].name};
    int rc = gather(&summary);

    if (rc == 0 && summary.rows.count && (rc = arrange(&summary)) == 0 &&
        (rc = layout_update(analysis, &summary.layout, summary.rows.items, summary.rows.count)) ==
            0 &&
        (rc = add_spreads(&summary, &table)) == 0 && (rc = add_exclusive(&summary, &table)) == 0)
        rc = tables_write(analysis, &summary.layout, summary.rows.items, summary.rows.count, table);
    summary_free(&summary);
    return rc;
}

static int by_rank(const void *left, const void *right)
{
    return strverscmp(((const struct row *)left)->label.id, ((const struct row *)right)->label.id);
}

static int write_ranks(struct analysis *analysis)
{
    struct summary summary = {.analysis = analysis, .layout = {.kind = LAYOUT_TOTAL}};
    int rc = 0;

    FOR_EACH (total, analysis->scopes[SCOPE_TOTAL].subjects)
        for (const struct tally *tally = total->newest; tally && rc == 0;) {
            const struct part *part = &analysis->parts.items[tally->part];
            struct row *row = add_row(&summary, total);

            if (row) {
                row->label = (struct pmux_label){.id = part->rank, .host = part->host};
                row->members.part = (int)tally->part;
            }
            rc = row ? merge_part(analysis, SCOPE_TOTAL, &tally, &row->values)
                     : analysis_out_of_memory(analysis);
        }
    if (rc == 0 && summary.rows.count) {
        qsort(summary.rows.items, summary.rows.count, sizeof *summary.rows.items, by_rank);
        if ((rc = layout_update(analysis, &summary.layout, summary.rows.items,
                                summary.rows.count)) == 0)
            rc = tables_write(analysis, &summary.layout, summary.rows.items, summary.rows.count,
                              (struct pmux_table){.scope = "rank"});
    }
    summary_free(&summary);
    return rc;
}

static void remark_on_input(struct analysis *analysis)
{
    unsigned by = analysis->request.by;

    if (analysis->scopes[SCOPE_REGION_THREAD].subjects.count)
        by &= ~(unsigned)BY_THREAD;
    for (size_t i = 0; i < SCOPE_COUNT; i++)
        if (by & rules[i].by && !analysis->scopes[i].subjects.count)
            analysis_remark(analysis, PMUX_LEVEL_WARNING, "--by %s: there are no %s", rules[i].name,
                            rules[i].lacking);
    if (by & BY_INTERVAL && !analysis->has_intervals)
        analysis_remark(analysis, PMUX_LEVEL_WARNING,
                        "--by interval: the counts were made without -I");
    FOR_EACH (device, analysis->hardware.devices)
        if (!analysis->was_live && !device->id && device->kind != PMUX_DEVICE_OTHER)
            analysis_remark(analysis, PMUX_LEVEL_INFO,
                            "the input does not name its %s: give %s for that model's metrics",
                            device->kind == PMUX_DEVICE_CPU ? "CPU" : "GPU",
                            device->kind == PMUX_DEVICE_CPU ? "--cpu" : "--gpu");
}

int summary_write(struct analysis *analysis)
{
    int rc = activity_settle(analysis);
    double sampled = 0;

    remark_on_input(analysis);
    for (enum scope_id scope = 0; scope < SCOPE_COUNT && rc == 0; scope++) {
        rc = write_scope(analysis, scope, &sampled);
        if (rc == 0 && scope == SCOPE_TOTAL &&
            (analysis->parts.count > 1 || analysis->request.by & BY_RANK))
            rc = write_ranks(analysis);
    }
    if (analysis->division_count)
        analysis_remark(analysis, PMUX_LEVEL_INFO,
                        "a division by zero left %" PRIu64 " value%s unavailable, first in %s",
                        analysis->division_count, analysis->division_count == 1 ? "" : "s",
                        or_empty(analysis->first_division));
    analysis->division_count = 0;
    return rc;
}

int summary_bottleneck(struct analysis *analysis, struct bottleneck *found)
{
    struct summary summary = {.analysis = analysis};
    const struct layout *layout = &summary.layout;
    int rc = gather(&summary);

    if (rc == 0 && (rc = layout_update(analysis, &summary.layout, summary.rows.items, 1)) == 0)
        rc = ARRAY_RESERVE(analysis->cells, layout->columns.count + 1)
                 ? layout_evaluate(analysis, layout, summary.rows.items, 1, analysis->cells.items)
                 : analysis_out_of_memory(analysis);
    for (size_t i = 0; i < layout->columns.count && rc == 0; i++) {
        const struct recipe *recipe = &layout->recipes.items[i];
        const struct pmux_device *owner = &analysis->hardware.devices.items[recipe->device];

        if (!(analysis->cells.items[i].flags & PMUX_CELL_BOTTLENECK) ||
            owner->kind == PMUX_DEVICE_GPU)
            continue;
        found->depth = recipe->chosen->level < LEVEL_LIMIT ? recipe->chosen->level : 0;
        for (unsigned level = found->depth; level;
             recipe = &layout->recipes.items[level ? recipe->parent : 0])
            found->path[--level] = recipe->chosen->instance.metric;
        if (owner->kind == PMUX_DEVICE_CPU)
            break;
    }
    summary_free(&summary);
    return rc;
}
