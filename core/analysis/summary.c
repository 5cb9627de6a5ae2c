/* Writes the total and the other scopes once the input has ended. */
#include "core/analysis/exclusive.h"
#include "core/analysis/merge.h"
#include "core/analysis/report.h"
#include "core/analysis/shares.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* One scope, plain or crossed. */
struct summary {
    struct report *report;
    enum scope_id scope;
    enum scope_id outer; /* SCOPE_TOTAL if it is not crossed */
    ARRAY_OF(struct row) rows, exclusive;
    struct layout layout;
    struct link_sums links;
    struct arena memory;
};

/* The rows of one outer subject. They are ranked, cut and written together. */
struct group {
    struct row *rows;
    size_t count;
    double weight;
};

static struct summary summary_of(struct report *report, enum scope_id outer, enum scope_id scope)
{
    return (struct summary){report, scope, outer,
                            .layout = {report->metrics, scope_rules[scope].family}};
}

static void summary_free(struct summary *summary)
{
    FOR_EACH (row, summary->rows)
        free(row->values.items);
    FOR_EACH (row, summary->exclusive)
        free(row->values.items);
    free(summary->rows.items);
    free(summary->exclusive.items);
    layout_free(&summary->layout);
    link_sums_free(&summary->links);
    arena_free(&summary->memory);
}

static bool is_crossed(const struct summary *summary)
{
    return summary->outer != SCOPE_TOTAL;
}

static const struct scope *subjects_of(const struct summary *summary)
{
    static const struct scope empty;
    const struct sums *sums = summary->report->sums;

    if (!is_crossed(summary))
        return &sums->scopes[summary->scope];
    return sums->crossed[summary->scope] ? &sums->crossed[summary->scope][summary->outer] : &empty;
}

/* ---- Rows ---- */

static void label_outer(const struct summary *summary, struct row *row)
{
    const struct subject *outer;

    if (summary->outer == SCOPE_RANK) {
        row->label.part = summary->report->manifest->parts.items[row->subject->outer].rank;
        row->members.part = (int)row->subject->outer;
        return;
    }
    outer = &summary->report->sums->scopes[summary->outer].subjects.items[row->subject->outer];
    row->label.part = outer->label.id;
    if (!row->label.name)
        row->label.name = outer->label.name;
}

static struct row *add_row(struct summary *summary, struct subject *subject)
{
    const struct subject *own = subject;
    bool of_kernel = summary->scope == SCOPE_KERNEL;
    struct row row;

    if (is_crossed(summary))
        own = &summary->report->sums->scopes[summary->scope].subjects.items[subject->inner];
    row = (struct row){
        .label = own->label,
        .device = own->device,
        .order = own->order,
        .members = {of_kernel || summary->scope == SCOPE_TOTAL, of_kernel ? own : NULL, ANY, ANY},
        .subject = subject};
    row.members.applies &= summary->report->members->all.count > 0;
    if (is_crossed(summary))
        label_outer(summary, &row);
    return ARRAY_PUSH(summary->rows, row) ? &summary->rows.items[summary->rows.count - 1] : NULL;
}

static int gather(struct summary *summary)
{
    static struct subject nothing = {.label = {.id = ""}};
    struct manifest *manifest = summary->report->manifest;

    FOR_EACH (subject, subjects_of(summary)->subjects) {
        struct row *row;
        int rc;

        if (!subject->newest)
            continue;
        if (!(row = add_row(summary, subject)))
            return manifest_no_memory(manifest);
        if ((rc = merge_subject(manifest, summary->scope, subject, &row->values)) < 0)
            return rc;
    }
    if (summary->scope == SCOPE_TOTAL && !summary->rows.count && !add_row(summary, &nothing))
        return manifest_no_memory(manifest);
    return 0;
}

/* ---- Statistics and order ---- */

static bool is_sampled(const struct summary *summary, const struct group *group)
{
    const struct manifest *manifest = summary->report->manifest;
    int samples = derived_series(manifest, HOST_DEVICE, DERIVED_SAMPLES);

    if (summary->scope != SCOPE_PROCESS && summary->scope != SCOPE_THREAD)
        return summary->layout.family == FAMILY_CODE;
    for (size_t i = 0; i < group->count; i++)
        if (values_at(&group->rows[i].values, samples).present)
            return true;
    return false;
}

static int describe(struct summary *summary, const struct group *group)
{
    struct manifest *manifest = summary->report->manifest;
    struct link_sums *links = summary->links.scope ? &summary->links : NULL;

    if (summary->layout.family == FAMILY_KERNELS)
        return dispatches_describe(summary->report->sums, group->rows, group->count);
    if (summary->layout.family == FAMILY_OPERATORS)
        return operators_describe(summary->report->sums, group->rows, group->count,
                                  summary->outer == SCOPE_RANK ? 1 : manifest->parts.count);
    if (summary->layout.family == FAMILY_WAITS)
        return shares_of_waits(manifest, links, group->rows, group->count);
    return is_sampled(summary, group)
               ? shares_of_samples(manifest, links, group->rows, group->count)
               : 0;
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

    /* Where threads are sampled, --top must keep the busiest. */
    if (summary->scope == SCOPE_THREAD && summary->report->manifest->request.top &&
        a->weight != b->weight)
        return a->weight < b->weight ? 1 : -1;
    if (summary->layout.family == FAMILY_PLACES && summary->scope != SCOPE_PROCESS) {
        if (a->order != b->order)
            return a->order < b->order ? -1 : 1;
    } else if (a->weight != b->weight) {
        return a->weight < b->weight ? 1 : -1;
    } else if (a->lesser_weight != b->lesser_weight) {
        return a->lesser_weight < b->lesser_weight ? 1 : -1;
    }
    order = compare_paths(a->label.id, b->label.id);
    return order ? order : (a->subject > b->subject) - (a->subject < b->subject);
}

/* Leaves the cells of the first row in the report's. */
static int evaluate_first(struct summary *summary, const struct row *rows)
{
    struct report *report = summary->report;
    int rc = layout_update(&summary->layout, rows, 1);

    if (rc < 0)
        return rc;
    if (!ARRAY_RESERVE(report->cells, summary->layout.columns.count + 1))
        return manifest_no_memory(report->manifest);
    return layout_evaluate(&summary->layout, report->members, rows, 1, report->cells.items);
}

/* Before --top cuts the rows. */
static int show_to_findings(struct summary *summary, const struct row *rows, size_t count)
{
    struct report *report = summary->report;
    int duration = derived_series(report->manifest, HOST_DEVICE, DERIVED_DURATION), rc;
    int window = derived_series(report->manifest, HOST_DEVICE, DERIVED_WINDOW_NS);
    struct layout *layout = &summary->layout;

    if (!report_has_findings(report) || is_crossed(summary))
        return 0;
    findings_see_rows(&report->findings, report->manifest, summary->scope, rows, count);
    if (summary->scope != SCOPE_TOTAL && summary->scope != SCOPE_KERNEL)
        return 0;
    if ((rc = evaluate_first(summary, rows)) < 0)
        return rc;
    if (summary->scope == SCOPE_TOTAL)
        findings_see_total(&report->findings, layout, report->cells.items,
                           values_at(&rows->values, duration).number,
                           values_at(&rows->values, window).number);
    else
        findings_see_kernel(&report->findings, layout, report->cells.items);
    return 0;
}

static int arrange(struct summary *summary, struct group *group)
{
    size_t top = summary->report->manifest->request.top;
    int rc = describe(summary, group);

    qsort_r(group->rows, group->count, sizeof *group->rows, compare_rows, summary);
    for (size_t i = 0; i < group->count; i++)
        group->weight += group->rows[i].weight + group->rows[i].lesser_weight * 1e-9;
    if (rc == 0)
        rc = show_to_findings(summary, group->rows, group->count);
    if (summary->layout.family >= FAMILY_KERNELS && top && group->count > top)
        group->count = top;
    return rc < 0 ? rc : layout_update(&summary->layout, group->rows, group->count);
}

static int by_outer(const void *left, const void *right)
{
    const struct subject *a = ((const struct row *)left)->subject,
                         *b = ((const struct row *)right)->subject;

    return (a->outer > b->outer) - (a->outer < b->outer);
}

/* Ranks and CPUs come in the order of their numbers, and the others largest first. */
static int compare_groups(const void *left, const void *right, void *context)
{
    const struct group *a = left, *b = right;
    const struct summary *summary = context;

    if (summary->outer != SCOPE_RANK && summary->outer != SCOPE_CPU && a->weight != b->weight)
        return a->weight < b->weight ? 1 : -1;
    return strverscmp(or_empty(a->rows->label.part), or_empty(b->rows->label.part));
}

/* ---- Tables ---- */

static int add_spreads(struct summary *summary, const struct group *group, struct pmux_table *table)
{
    struct report *report = summary->report;
    const struct manifest *manifest = report->manifest;
    size_t columns = summary->layout.columns.count;
    struct pmux_spread *spreads;
    int rc = 0;

    if (manifest->parts.count > 1 ? summary->outer == SCOPE_RANK
                                  : manifest->parts.items[0].run_count < 2)
        return 0;
    if (!(spreads = ARENA_NEW(&summary->memory, struct pmux_spread, group->count * columns)))
        return manifest_no_memory(report->manifest);
    table->flags = manifest->parts.count > 1 ? PMUX_TABLE_RANKS : PMUX_TABLE_RUNS;
    table->spreads = spreads;
    for (size_t i = 0; i < group->count && rc == 0; i++)
        rc = merge_spreads(&summary->layout, report->members, summary->scope, &group->rows[i],
                           spreads + i * columns);
    return rc;
}

static int add_exclusive(struct summary *summary, const struct group *group,
                         struct pmux_table *table)
{
    struct report *report = summary->report;
    size_t first = summary->exclusive.count;
    struct pmux_cell *cells;
    int rc;

    if (!(scope_rules[summary->scope].traits & TRAIT_NESTED))
        return 0;
    cells =
        ARENA_NEW(&summary->memory, struct pmux_cell, group->count * summary->layout.columns.count);
    if (!cells || !ARRAY_EXTEND(summary->exclusive, first + group->count))
        return manifest_no_memory(report->manifest);
    table->exclusive = cells;
    if ((rc = exclusive_rows(report->manifest, group->rows, group->count,
                             summary->exclusive.items + first)) < 0)
        return rc;
    return layout_evaluate(&summary->layout, report->members, summary->exclusive.items + first,
                           group->count, cells);
}

static void name_scope(const struct summary *summary, char *name, size_t size)
{
    if (is_crossed(summary))
        snprintf(name, size, "%s/%s", scope_rules[summary->outer].name,
                 scope_rules[summary->scope].name);
    else
        snprintf(name, size, "%s", scope_rules[summary->scope].name);
}

static int write_group(struct summary *summary, const struct group *group)
{
    char name[64];
    struct pmux_table table = {.scope = name};
    int rc;

    name_scope(summary, name, sizeof name);
    if ((rc = add_spreads(summary, group, &table)) < 0 ||
        (rc = add_exclusive(summary, group, &table)) < 0)
        return rc;
    return report_rows(summary->report, &summary->layout, group->rows, group->count, table);
}

static int write_groups(struct summary *summary)
{
    ARRAY_OF(struct group) groups = {0};
    int rc = 0;

    if (is_crossed(summary))
        qsort(summary->rows.items, summary->rows.count, sizeof *summary->rows.items, by_outer);
    FOR_EACH (row, summary->rows) {
        if ((!groups.count || by_outer(row - 1, row) != 0) &&
            !ARRAY_PUSH(groups, (struct group){.rows = row})) {
            rc = manifest_no_memory(summary->report->manifest);
            break;
        }
        groups.items[groups.count - 1].count++;
    }
    FOR_EACH (group, groups)
        if (rc == 0)
            rc = arrange(summary, group);
    if (rc == 0)
        qsort_r(groups.items, groups.count, sizeof *groups.items, compare_groups, summary);
    FOR_EACH (group, groups)
        if (rc == 0)
            rc = write_group(summary, group);
    free(groups.items);
    return rc;
}

static void remark_on_lack(const struct summary *summary)
{
    struct manifest *manifest = summary->report->manifest;
    const char *lacking = scope_rules[summary->scope].lacking;
    unsigned by = manifest->request.by;
    char name[64];

    name_scope(summary, name, sizeof name);
    /* Nobody asked `why` for these, and its findings say what there is. */
    if (manifest->request.findings && by & BY_WAIT)
        by &= ~(unsigned)(BY_PROCESS | BY_FUNCTION | BY_WAIT);
    if (by & BY_DISPATCH)
        by |= BY_KERNEL;
    if (summary->report->sums->scopes[SCOPE_REGION_THREAD].subjects.count)
        by &= ~(unsigned)BY_THREAD;
    if (is_crossed(summary))
        manifest_remark(manifest, PMUX_LEVEL_WARNING, "--by %s: nothing is known by both", name);
    else if (by & 1u << summary->scope && lacking)
        manifest_remark(manifest, PMUX_LEVEL_WARNING, "--by %s: there are no %s", name, lacking);
}

static int write_scope(struct report *report, enum scope_id outer, enum scope_id scope)
{
    struct summary summary = summary_of(report, outer, scope);
    bool has_links =
        scope == SCOPE_WAIT || (scope == SCOPE_FUNCTION && report->samples->has_stacks);
    int rc = gather(&summary);

    if (rc == 0 && !summary.rows.count)
        remark_on_lack(&summary);
    if (rc == 0 && summary.rows.count && has_links)
        rc = link_sums_make(&summary.links, report->manifest, subjects_of(&summary),
                            summary.layout.family);
    if (rc == 0 && summary.rows.count)
        rc = write_groups(&summary);
    summary_free(&summary);
    return rc;
}

static int write_with_crossings(struct report *report, enum scope_id scope)
{
    int rc = write_scope(report, SCOPE_TOTAL, scope);

    for (enum scope_id outer = 0; outer < scope && rc == 0; outer++)
        if (report->manifest->request.crossings.outers[scope] & 1u << outer)
            rc = write_scope(report, outer, scope);
    return rc;
}

static int by_rank(const void *left, const void *right)
{
    return strverscmp(((const struct row *)left)->label.id, ((const struct row *)right)->label.id);
}

/* A capture that does not state its elapsed time has that of its counts. */
static int compare_ranks(const struct summary *summary)
{
    struct manifest *manifest = summary->report->manifest;
    int duration = derived_series(manifest, HOST_DEVICE, DERIVED_DURATION);

    FOR_EACH (row, summary->rows) {
        struct part *part = &manifest->parts.items[row->members.part];

        if (!part->elapsed_ns)
            part->elapsed_ns = values_at(&row->values, duration).count;
    }
    return manifest->parts.count > 1 ? parts_compare_times(manifest) : 0;
}

static int write_ranks(struct report *report)
{
    struct summary summary = summary_of(report, SCOPE_TOTAL, SCOPE_TOTAL);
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
    if (rc == 0)
        rc = compare_ranks(&summary);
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

    samples_remark(report->samples);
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
    int rc = 0;

    for (enum scope_id scope = SCOPE_TOTAL; scope < SCOPE_COUNT && rc == 0; scope++)
        if (scope != SCOPE_RANK)
            rc = write_with_crossings(report, scope);
        else if (manifest->parts.count > 1 || manifest->request.by & BY_RANK)
            rc = write_ranks(report);
    remark_on_input(report);
    return rc;
}

int report_bottleneck(struct report *report, struct bottleneck *found)
{
    struct summary summary = summary_of(report, SCOPE_TOTAL, SCOPE_TOTAL);
    const struct layout *layout = &summary.layout;
    int rc = gather(&summary);

    if (rc == 0)
        rc = evaluate_first(&summary, summary.rows.items);
    for (size_t i = 0; i < layout->columns.count && rc == 0; i++) {
        const struct recipe *recipe = &layout->recipes.items[i];
        const struct pmux_device *owner = &report->manifest->hardware.devices.items[recipe->device];

        if (!(report->cells.items[i].flags & PMUX_CELL_BOTTLENECK) ||
            owner->kind == PMUX_DEVICE_GPU)
            continue;
        found->name = recipe->chosen->name;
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
