/* The metrics of one core PMU, and the tree that their groups imply. */
#include "lib/convert/x86_events.h"
#include "lib/support/name.h"
#include "plugins/converters/pmu_events/pmu_events.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define PREFIX "tma_"
#define PARENT_SUFFIX "_group"
#define SAMPLE_LEAD "Sample with: "

const char *entry_pmu(const json_t *entry)
{
    const char *unit = or_empty(json_text(entry, "Unit"));

    return strncmp(unit, "cpu_", 4) == 0 ? unit : NULL;
}

static void find_samples(struct sheet *sheet, struct sheet_metric *metric)
{
    const char *lead = strstr(or_empty(metric->text.description), SAMPLE_LEAD);
    char *list = arena_strdup(&sheet->arena, lead ? lead + strlen(SAMPLE_LEAD) : NULL), *event;

    list = strsep(&list, " ");
    while ((event = strsep(&list, ";"))) {
        size_t length = strlen(event);

        /* The sentence's full stop, and TMA's mark for precise sampling, are no part of the name.
         */
        length -= length && event[length - 1] == '.';
        length -= length > 3 && strncmp(event + length - 3, "_PS", 3) == 0 ? 3 : 0;
        event[length] = '\0';
        sheet_words(sheet, &metric->samples, event, "");
    }
}

static void describe(struct sheet *sheet, struct sheet_metric *metric, const json_t *entry)
{
    const char *unit = scale_and_unit(entry, &metric->scale);
    const char *constraint = json_text(entry, "MetricConstraint");
    const char *description = json_text(entry, "PublicDescription");

    metric->origin = entry;
    metric->text.unit = unit && (*unit == '%' || !strncmp(unit, "percent", 7)) ? "%" : unit;
    metric->text.description = description ? description : json_text(entry, "BriefDescription");
    /* It tells perf that the events may not fit in one group, which the planner works out. */
    if (constraint)
        metric->text.usage = arena_printf(&sheet->arena, "perf's constraint: %s", constraint);
    find_samples(sheet, metric);
    if (!strncmp(metric->text.name, PREFIX, strlen(PREFIX)))
        sheet_words(sheet, &metric->aliases, metric->text.name + strlen(PREFIX), "");
}

/* A name can be there twice: with one meaning, or by a slip with two. */
static void add_metric(struct sheet *sheet, const json_t *entry, const char *name)
{
    const struct sheet_metric *taken = sheet_find(sheet, name);
    const char *formula = or_empty(json_text(entry, "MetricExpr"));

    if (taken && !strcmp(or_empty(json_text(taken->origin, "MetricExpr")), formula))
        return;
    if (taken)
        name = arena_printf(&sheet->arena, "%s_%zu", name, sheet->metrics.count);

    struct sheet_metric *metric = name ? sheet_add(sheet, name) : NULL;
    if (metric)
        describe(sheet, metric, entry);
}

static void read_groups(struct sheet *sheet, struct sheet_metric *metric)
{
    char *list = arena_strdup(&sheet->arena, json_text(metric->origin, "MetricGroup")), *group;

    while ((group = strsep(&list, ";"))) {
        size_t length = strlen(group), suffix = strlen(PARENT_SUFFIX);

        /* pmux shows every tree by default, and -l says how deep. */
        if (!name_equal(group, "Default"))
            sheet_words(sheet, &metric->groups, group, "");
        if (!strncmp(group, PREFIX "issue", strlen(PREFIX "issue")))
            sheet_words(sheet, &metric->issues, group, "");
        if (length <= suffix || strcmp(group + length - suffix, PARENT_SUFFIX) != 0)
            continue;
        group[length - suffix] = '\0';

        const struct sheet_metric *parent = sheet_find(sheet, group);
        if (parent && parent != metric)
            metric->text.parent = group;
    }
}

int save_versioned(struct database *database, const struct model *model, struct emit_file *file,
                   const char *name, const char *pmu, bool lazy)
{
    emit_key(file, "version",
             arena_printf(&database->arena, "%s%schecksum %08lx", or_empty(model->version),
                          model->version ? ", " : "", file_checksum(file, 0)));
    return database_save(database, file, arena_printf(&database->arena, "%s/%s", model->name, name),
                         model->cpus.items, pmu, lazy);
}

/* These come before the metrics in the index, and so win over the 0 that those define. */
static int save_revisions(struct database *database, const struct model *model,
                          const struct revisions *revisions)
{
    int rc = 0;

    for (size_t i = 0; i < revisions->count && rc == 0; i++) {
        const char *cpus[] = {midr_pattern(&database->arena, revisions->midrs[i]), NULL};
        struct emit_file file = {0};
        char name[32];

        snprintf(name, sizeof name, REVISION_CONSTANT, revisions->midrs[i]);
        emit_constant(&file, name, "1", false, "The core is this part, at this revision or later");
        rc = database_save(database, &file,
                           arena_printf(&database->arena, "%s/%s.yaml", model->name, name), cpus,
                           NULL, false);
    }
    return rc;
}

int convert_metrics(struct database *database, const struct model *model, const char *pmu,
                    const char *file_name)
{
    struct sheet sheet = {0};
    struct revisions revisions = {0};
    struct scope scope = {.model = model, .sheet = &sheet, .revisions = &revisions};
    const struct dialect dialect = perf_dialect(&scope);
    const json_t *entry;
    size_t index;

    /* What is for no PMU in particular goes with the big cores, so that it is reported once. */
    json_array_foreach (model->entries, index, entry) {
        const char *own = entry_pmu(entry), *name = json_text(entry, "MetricName");

        if (name && (!pmu || strcmp(own ? own : "cpu_core", pmu) == 0))
            add_metric(&sheet, entry, name);
    }
    FOR_EACH (metric, sheet.metrics)
        read_groups(&sheet, *metric);
    sheet_plant_tree(&sheet);
    FOR_EACH (item, sheet.metrics) {
        struct sheet_metric *metric = *item;

        scope.self = metric;
        sheet_formula(&sheet, metric, &dialect, json_text(metric->origin, "MetricExpr"));
        scope.self = NULL;
        sheet_threshold(&sheet, metric, &dialect, json_text(metric->origin, "MetricThreshold"));
    }

    int rc = sheet_write(&sheet, false, database->error);
    if (rc == 0)
        rc = save_revisions(database, model, &revisions);
    if (rc == 0)
        rc = save_versioned(database, model, &sheet.file, file_name, pmu, false);
    sheet_free(&sheet);
    return rc;
}
