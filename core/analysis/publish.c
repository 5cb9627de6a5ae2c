/* The facts, notes and versions of definitions that a writer gets with each table. */
#include "core/analysis/report.h"

#include <string.h>

static bool is_private(const char *key)
{
    return strncmp(key, FACT_REQUEST, strlen(FACT_REQUEST)) == 0;
}

static bool publish(struct report *report, const char *key, const char *value)
{
    return ARRAY_PUSH(report->pairs, (struct pmux_pair){key, value});
}

static bool publish_notes(struct report *report, struct notes *notes)
{
    bool complete = !notes->lost;
    enum pmux_level level;
    const char *text;

    for (size_t i = 0; complete && (text = notes_get(notes, i, &level)); i++)
        complete = publish(report, level >= PMUX_LEVEL_WARNING ? "warning" : "note", text);
    return complete;
}

/* `first` is where the report's sources begin. */
static bool publish_source(struct report *report, size_t first, const struct definitions *file)
{
    const char *version = file->version;

    for (size_t at = first; at < report->pairs.count; at++)
        if (strcmp(report->pairs.items[at].key, file->source) == 0)
            return true;
    if (!version)
        version = file->author == AUTHOR_PMUX ? facts_get(report->manifest, "version") : "";
    return publish(report, file->source, version ? version : PMUX_VERSION);
}

static bool publish_sources(struct report *report)
{
    size_t first = report->pairs.count;

    FOR_EACH (chosen, report->metrics->selection.metrics)
        if (!publish_source(report, first, chosen->instance.metric->file) ||
            !publish_source(report, first, instance_definition(&chosen->instance)->file))
            return false;
    return true;
}

int report_publish(struct report *report)
{
    size_t fact_end, note_end;
    bool complete = true;

    report->pairs.count = 0;
    for (size_t i = 0; i < report->manifest->facts.count; i++) {
        const char *key = report->manifest->fact_keys.entries.items[i].key;

        if (!is_private(key) && report->manifest->facts.items[i].value)
            complete &= publish(report, key, report->manifest->facts.items[i].value);
    }
    fact_end = report->pairs.count;
    complete &= publish_notes(report, &report->manifest->session->notes);
    complete &= publish_notes(report, &report->manifest->remarks);
    note_end = report->pairs.count;
    complete &= publish_sources(report) && ARRAY_RESERVE(report->pairs, 1);
    report->published = (struct pmux_report){.size = sizeof report->published};
    if (!complete)
        return manifest_no_memory(report->manifest);
    report->published =
        (struct pmux_report){.size = sizeof report->published,
                             .fact_count = (uint32_t)fact_end,
                             .note_count = (uint32_t)(note_end - fact_end),
                             .definition_count = (uint32_t)(report->pairs.count - note_end),
                             .start_ns = report->manifest->start_ns,
                             .facts = report->pairs.items,
                             .notes = report->pairs.items + fact_end,
                             .definitions = report->pairs.items + note_end,
                             .findings = report->findings.lines.items,
                             .finding_count = report->findings.lines.count};
    return 0;
}
