/* Writes the total and the other scopes once the input has ended. */
#include "core/analysis/exclusive.h"
#include "core/analysis/merge.h"
#include "core/analysis/report.h"
#include "core/analysis/samples.h"

#include <stdlib.h>
#include <string.h>

struct summary {
    struct report *report;
    enum scope_id scope;
    ARRAY_OF(struct row) rows, exclusive;
    struct layout layout;
    double *sampled; /* all the functions' weight, of which a line's share is taken too */
    struct arena memory;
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

    row.members.applies &= summary->report->members->all.count > 0;
    return ARRAY_PUSH(summary->rows, row) ? &summary->rows.items[summary->rows.count - 1] : NULL;
}

static int gather(struct summary *summary)
{
    static struct subject nothing = {.label = {.id = ""}};
    struct report *report = summary->report;
    int rc = 0;

    FOR_EACH (subject, report->sums->scopes[summary->scope].subjects) {
        struct row *row = subject->newest ? add_row(summary, subject) : NULL;

        if (subject->newest && !row)
            return manifest_no_memory(report->manifest);
        if (row &&
            (rc = merge_subject(report->manifest, summary->scope, subject, &row->values)) < 0)
            return rc;
    }
    if (summary->scope == SCOPE_TOTAL && !summary->rows.count && !add_row(summary, &nothing))
        return manifest_no_memory(report->manifest);
    summary->layout.family = scope_rules[summary->scope].family;
    summary->layout.metrics = report->metrics;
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
    if (summary->layout.family == FAMILY_PLACES && a->subject->order != b->subject->order)
        return a->subject->order < b->subject->order ? -1 : 1;
    order = compare_paths(a->label.id, b->label.id);
    return order ? order : (a->subject > b->subject) - (a->subject < b->subject);
}

static int describe(struct summary *summary)
{
    struct row *rows = summary->rows.items;
    size_t count = summary->rows.count;

    if (summary->layout.family == FAMILY_CODE)
        return samples_describe(summary->report->manifest, rows, count, summary->sampled);
    if (summary->layout.family == FAMILY_KERNELS)
        return dispatches_describe(summary->report->sums, rows, count);
    return 0;
}

static int arrange(struct summary *summary)
{
    size_t top = summary->report->manifest->request.top;
    int rc = describe(summary);

    qsort_r(summary->rows.items, summary->rows.count, sizeof *summary->rows.items, compare_rows,
            summary);
    while (summary->layout.family >= FAMILY_KERNELS && top && summary->rows.count > top)
        free(summary->rows.items[--summary->rows.count].values.items);
    return rc;
}

static int add_spreads(struct summary *summary, struct pmux_table *table)
{
    struct report *report = summary->report;
    size_t columns = summary->layout.columns.count;
    struct pmux_spread *spreads;
    int rc = 0;

    if (report->manifest->parts.count < 2 && report->manifest->parts.items[0].run_count < 2)
        return 0;
    if (!(spreads = ARENA_NEW(&summary->memory, struct pmux_spread, summary->rows.count * columns)))
        return manifest_no_memory(report->manifest);
    table->flags = report->manifest->parts.count > 1 ? PMUX_TABLE_RANKS : PMUX_TABLE_RUNS;
    table->spreads = spreads;
    for (size_t i = 0; i < summary->rows.count && rc == 0; i++)
        rc = merge_spreads(&summary->layout, report->members, summary->scope,
                           &summary->rows.items[i], spreads + i * columns);
    return rc;
}

static int add_exclusive(struct summary *summary, struct pmux_table *table)
{
    size_t count = summary->rows.count;
    struct pmux_cell *cells;
    int rc;

    if (!(scope_rules[summary->scope].traits & TRAIT_NESTED))
        return 0;
    cells = ARENA_NEW(&summary->memory, struct pmux_cell, count * summary->layout.columns.count);
    if (!cells || !ARRAY_EXTEND(summary->exclusive, count))
        return manifest_no_memory(summary->report->manifest);
    table->exclusive = cells;
    rc = exclusive_rows(summary->report->manifest, summary->rows.items, count,
                        summary->exclusive.items);
    return rc < 0 ? rc
                  : layout_evaluate(&summary->layout, summary->report->members,
                                    summary->exclusive.items, count, cells);
}

static int write_scope(struct report *report, enum scope_id scope, double *sampled)
{
    struct summary summary = {.report = report, .scope = scope, .sampled = sampled};
    struct pmux_table table = {.scope = scope_rules[scope].name};
    int rc = gather(&summary);

    if (rc == 0 && summary.rows.count && (rc = arrange(&summary)) == 0 &&
        (rc = layout_update(&summary.layout, summary.rows.items, summary.rows.count)) == 0 &&
        (rc = add_spreads(&summary, &table)) == 0 && (rc = add_exclusive(&summary, &table)) == 0)
        rc = report_rows(report, &summary.layout, summary.rows.items, summary.rows.count, table);
    summary_free(&summary);
    return rc;
}

static int by_rank(const void *left, const void *right)
{
    return strverscmp(((const struct row *)left)->label.id, ((const struct row *)right)->label.id);
}

static int write_ranks(struct report *report)
{
    struct summary summary = {
        .report = report, .scope = SCOPE_TOTAL, .layout = {report->metrics, FAMILY_TOTAL}};
    int rc = 0;

    FOR_EACH (total, report->sums->scopes[SCOPE_TOTAL].subjects)
        for (const struct tally *tally = total->newest; tally && rc == 0;) {
            const struct part *part = &report->manifest->parts.items[tally->part];
            struct row *row = add_row(&summary, total);

            if (row) {
                row->label = (struct pmux_label){.id = part->rank, .host = part->host};
                row->members.part = (int)tally->part;
            }
            rc = row ? merge_part(report->manifest, SCOPE_TOTAL, &tally, &row->values)
                     : manifest_no_memory(report->manifest);
        }
    if (rc == 0 && summary.rows.count) {
        qsort(summary.rows.items, summary.rows.count, sizeof *summary.rows.items, by_rank);
        if ((rc = layout_update(&summary.layout, summary.rows.items, summary.rows.count)) == 0)
            rc = report_rows(report, &summary.layout, summary.rows.items, summary.rows.count,
                             (struct pmux_table){.scope = "rank"});
    }
    summary_free(&summary);
    return rc;
}

static void remark_on_input(struct report *report)
{
    unsigned by = report->manifest->request.by;

    if (report->sums->scopes[SCOPE_REGION_THREAD].subjects.count)
        by &= ~(unsigned)BY_THREAD;
    if (by & BY_DISPATCH)
        by |= BY_KERNEL;
    for (size_t i = 0; i < SCOPE_COUNT; i++)
        if (by & 1u << i && scope_rules[i].lacking && !report->sums->scopes[i].subjects.count)
            manifest_remark(report->manifest, PMUX_LEVEL_WARNING, "--by %s: there are no %s",
                            scope_rules[i].name, scope_rules[i].lacking);
    if (by & BY_INTERVAL && !report->sums->has_intervals)
        manifest_remark(report->manifest, PMUX_LEVEL_WARNING,
                        "--by interval: the counts were made without -I");
    FOR_EACH (device, report->manifest->hardware.devices)
        if (!report->manifest->was_live && !device->id && device->kind != PMUX_DEVICE_OTHER)
            manifest_remark(report->manifest, PMUX_LEVEL_INFO,
                            "the input does not name its %s: give %s for that model's metrics",
                            device->kind == PMUX_DEVICE_CPU ? "CPU" : "GPU",
                            device->kind == PMUX_DEVICE_CPU ? "--cpu" : "--gpu");
}

int report_summary(struct report *report)
{
    const struct manifest *manifest = report->manifest;
    double sampled = 0;
    int rc = 0;

    remark_on_input(report);
    for (enum scope_id scope = SCOPE_TOTAL; scope < SCOPE_COUNT && rc == 0; scope++)
        if (scope != SCOPE_RANK)
            rc = write_scope(report, scope, &sampled);
        else if (manifest->parts.count > 1 || manifest->request.by & BY_RANK)
            rc = write_ranks(report);
    return rc;
}

int report_bottleneck(struct report *report, struct bottleneck *found)
{
    struct summary summary = {.report = report, .scope = SCOPE_TOTAL};
    const struct layout *layout = &summary.layout;
    int rc = gather(&summary);

    if (rc == 0 && (rc = layout_update(&summary.layout, summary.rows.items, 1)) == 0)
        rc = ARRAY_RESERVE(report->cells, layout->columns.count + 1)
                 ? layout_evaluate(layout, report->members, summary.rows.items, 1,
                                   report->cells.items)
                 : manifest_no_memory(report->manifest);
    for (size_t i = 0; i < layout->columns.count && rc == 0; i++) {
        const struct recipe *recipe = &layout->recipes.items[i];
        const struct pmux_device *owner = &report->manifest->hardware.devices.items[recipe->device];

        if (!(report->cells.items[i].flags & PMUX_CELL_BOTTLENECK) ||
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
