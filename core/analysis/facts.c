/* Facts, notes and definitions: what a profile remembers beside its counts, and a report shows. */
#include "core/analysis/state.h"

#include "core/plan.h"
#include "lib/support/number.h"

#include <stdlib.h>
#include <string.h>

#define REQUEST "request."
#define FACT_ROOT REQUEST "root/"
#define FACT_LIVE REQUEST "live"

static const char *const remembered_options[] = {"kernel", "device", "cpus"};

static const struct remembered_list {
    const char *key;
    size_t offset;
    bool selects; /* so that any selection of the user's replaces it */
} remembered_lists[] = {
    {REQUEST "metrics", offsetof(struct request, metrics), true},
    {REQUEST "events", offsetof(struct request, events), true},
    {FACT_DRILLED, offsetof(struct request, drilled), true},
    {REQUEST "set", offsetof(struct request, settings), false},
    {REQUEST "options", offsetof(struct request, options), false},
};

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

const char *facts_get(const struct analysis *analysis, const char *key)
{
    int index = map_find_text(&analysis->fact_keys, key);

    return index < 0 || (size_t)index >= analysis->facts.count ? NULL
                                                               : analysis->facts.items[index].value;
}

/* Within a part the last value wins, and among parts the first. 1 if the fact has changed. */
static int keep(struct analysis *analysis, const char *key, const char *value)
{
    int index = map_add_text(&analysis->fact_keys, key);
    struct fact *fact;

    if (index < 0 || !ARRAY_EXTEND(analysis->facts, (size_t)index + 1))
        return analysis_out_of_memory(analysis);
    fact = &analysis->facts.items[index];
    if (fact->value && (strcmp(fact->value, value) == 0 ||
                        (fact->part != analysis->part &&
                         !(strcmp(key, "exit_status") == 0 && strcmp(fact->value, "0") == 0))))
        return 0;
    if (!(value = arena_strdup(&analysis->memory, value)))
        return analysis_out_of_memory(analysis);
    *fact = (struct fact){value, analysis->part};
    return 1;
}

/* ---- The request ---- */

static int save_list(struct analysis *analysis, const char *key, const struct strings *list)
{
    struct buffer *text = &analysis->key;

    text->length = 0;
    FOR_EACH (item, *list) {
        bool kept = strcmp(key, REQUEST "options") != 0;

        for (size_t i = 0; i < COUNT_OF(remembered_options); i++)
            kept |= starts_with(*item, remembered_options[i]) &&
                    (*item)[strlen(remembered_options[i])] == '=';
        if (kept)
            buffer_printf(text, "%s\n", *item);
    }
    if (text->failed)
        return analysis_out_of_memory(analysis);
    return text->length ? SAVE(analysis, fact, key, buffer_text(text)) : 0;
}

static int save_number(struct analysis *analysis, const char *key, unsigned number)
{
    char text[NUMBER_SIZE];

    snprintf(text, sizeof text, "%u", number);
    return number ? SAVE(analysis, fact, key, text) : 0;
}

static struct strings *list_in(struct request *request, const struct remembered_list *list)
{
    return (struct strings *)(void *)((char *)request + list->offset);
}

int facts_remember_request(struct analysis *analysis)
{
    struct request *request = &analysis->request;
    int rc = 0;

    analysis->was_live = analysis->options.live;
    for (size_t i = 0; i < COUNT_OF(remembered_lists) && rc == 0; i++)
        rc = save_list(analysis, remembered_lists[i].key, list_in(request, &remembered_lists[i]));
    if (rc < 0 || (rc = save_number(analysis, REQUEST "level", request->level)) < 0 ||
        (rc = save_number(analysis, REQUEST "by", request->by)) < 0 ||
        (rc = save_number(analysis, REQUEST "smt", request->smt)) < 0)
        return rc;
    return save_number(analysis, FACT_LIVE, analysis->options.live);
}

/* What is remembered goes before what the user gives now, which therefore wins. */
static int recall_list(struct analysis *analysis, const struct remembered_list *list,
                       const char *value)
{
    const struct strings *given = list_in(&analysis->session->request, list);
    struct strings *items = list_in(&analysis->request, list);
    char *text = arena_strdup(&analysis->memory, value), *item;
    bool complete = text != NULL;

    items->count = 0;
    while (complete && (item = strsep(&text, "\n")))
        complete = !*item || ARRAY_PUSH(*items, item);
    FOR_EACH (own, *given)
        complete = complete && ARRAY_PUSH(*items, *own);
    return complete ? save_list(analysis, list->key, items) : analysis_out_of_memory(analysis);
}

static int recall_root(struct analysis *analysis, const char *path, const char *value)
{
    char *source;
    long rank = strtol(value, &source, 10);

    if (rank < RANK_CONFIG || rank > RANK_COMMON || *source != ' ')
        return fail(&analysis->error, -EBADMSG, "the profile's list of definitions is damaged");
    return catalog_add_root(analysis->session->catalog,
                            (struct root){path, source + 1, (enum rank)rank, true},
                            &analysis->error);
}

static int recall(struct analysis *analysis, const char *key, const char *value)
{
    const struct request *given = &analysis->session->request;
    struct request *request = &analysis->request;
    bool selects = !analysis->options.live &&
                   (given->metrics.count || given->events.count || given->configs.count);
    unsigned number = (unsigned)strtoul(value, NULL, 10);
    int rc = 0;

    analysis->generation++;
    for (size_t i = 0; i < COUNT_OF(remembered_lists); i++)
        if (strcmp(key, remembered_lists[i].key) == 0)
            return selects && remembered_lists[i].selects
                       ? 0
                       : recall_list(analysis, &remembered_lists[i], value);
    if (strcmp(key, REQUEST "level") == 0) {
        if (given->level || selects)
            return 0;
        request->level = number < LEVEL_LIMIT ? number : LEVEL_LIMIT;
    } else if (strcmp(key, REQUEST "by") == 0) {
        if (given->by)
            return 0;
        request->by = number;
    } else if (strcmp(key, REQUEST "smt") == 0) {
        if (given->smt || number > PMUX_SMT_ON)
            return 0;
        request->smt = number;
    } else if (strcmp(key, FACT_LIVE) == 0) {
        analysis->was_live = true;
    } else if (starts_with(key, FACT_ROOT)) {
        rc = recall_root(analysis, key + strlen(FACT_ROOT), value);
    }
    return rc < 0 ? rc : SAVE(analysis, fact, key, value);
}

int facts_take(struct analysis *analysis, const char *key, const char *value)
{
    int changed = keep(analysis, key, value);

    if (changed < 0)
        return changed;
    if (starts_with(key, REQUEST))
        return changed ? recall(analysis, key, value) : 0;
    if (strcmp(key, "start_ns") == 0)
        number_parse_u64(value, &analysis->start_ns);
    if (strcmp(key, "host") == 0 && !analysis->parts.items[analysis->part].host)
        analysis->parts.items[analysis->part].host = arena_strdup(&analysis->memory, value);
    return SAVE(analysis, fact, key, value);
}

/* ---- Definitions and notes ---- */

/* 1 if the store did not have it. */
static int save_file(struct analysis *analysis, const char *name, const char *text)
{
    int rc;

    if (!analysis->options.store || map_find_text(&analysis->saved_files, name) >= 0)
        return 0;
    if (map_add_text(&analysis->saved_files, name) < 0)
        return analysis_out_of_memory(analysis);
    rc = SAVE(analysis, definitions, name, text);
    return rc < 0 ? rc : 1;
}

int facts_take_definitions(struct analysis *analysis, const char *name, const char *text)
{
    struct catalog *catalog = analysis->session->catalog;
    unsigned before = catalog->generation;
    int rc = catalog_store_file(catalog, name, text, &analysis->error);

    analysis->generation += catalog->generation != before;
    if (rc == 0)
        rc = save_file(analysis, name, text);
    return rc < 0 ? rc : 0;
}

static int save_root(struct analysis *analysis, const struct root *root)
{
    const char *key = arena_printf(&analysis->memory, FACT_ROOT "%s", root->path);
    const char *value = arena_printf(&analysis->memory, "%d %s", root->rank, root->source);

    return key && value ? SAVE(analysis, fact, key, value) : analysis_out_of_memory(analysis);
}

static int save_definitions(struct analysis *analysis)
{
    const struct catalog *catalog = analysis->session->catalog;
    int rc = 0;

    /* In the order of the roots, which decides among equals. */
    FOR_EACH (root, catalog->roots)
        FOR_EACH (entry, catalog->files) {
            const struct definitions *file = *entry;

            if (rc < 0 || !file || file->root != *root || file->root->stored ||
                !catalog_is_primary(catalog, file))
                continue;
            rc = save_file(analysis, file->yaml.path, file->yaml.text);
            if (rc > 0 && strcmp(file->yaml.path, (*root)->path) == 0)
                rc = save_root(analysis, *root);
        }
    return rc < 0 ? rc : 0;
}

int facts_save(struct analysis *analysis)
{
    enum pmux_level level;
    const char *text;
    int rc;

    if (!analysis->options.store)
        return 0;
    rc = save_definitions(analysis);
    for (; rc == 0 &&
           (text = notes_get(&analysis->session->notes, analysis->saved_note_count, &level));
         analysis->saved_note_count++)
        rc = SAVE(analysis, note, level, text);
    return rc;
}

/* ---- The report ---- */

static bool publish(struct analysis *analysis, const char *key, const char *value)
{
    return ARRAY_PUSH(analysis->report_pairs, (struct pmux_pair){key, value});
}

static bool publish_notes(struct analysis *analysis, struct notes *notes)
{
    bool complete = !notes->lost;
    enum pmux_level level;
    const char *text;

    for (size_t i = 0; complete && (text = notes_get(notes, i, &level)); i++)
        complete = publish(analysis, level >= PMUX_LEVEL_WARNING ? "warning" : "note", text);
    return complete;
}

static bool publish_sources(struct analysis *analysis)
{
    size_t first = analysis->report_pairs.count;

    FOR_EACH (chosen, analysis->selection.metrics) {
        const struct definitions *file = chosen->instance.metric->file;
        bool is_builtin = file->root->rank >= RANK_BUILTIN;
        const char *version = file->version ? file->version
                              : is_builtin  ? facts_get(analysis, "version")
                                            : "";
        size_t at = first;

        while (at < analysis->report_pairs.count &&
               strcmp(analysis->report_pairs.items[at].key, file->source) != 0)
            at++;
        if (at == analysis->report_pairs.count &&
            !publish(analysis, file->source, version ? version : PMUX_VERSION))
            return false;
    }
    return true;
}

int facts_publish(struct analysis *analysis)
{
    size_t fact_end, note_end;
    bool complete = true;

    analysis->report_pairs.count = 0;
    for (size_t i = 0; i < analysis->facts.count; i++) {
        const char *key = analysis->fact_keys.entries.items[i].key;

        if (!starts_with(key, REQUEST) && analysis->facts.items[i].value)
            complete &= publish(analysis, key, analysis->facts.items[i].value);
    }
    fact_end = analysis->report_pairs.count;
    complete &= publish_notes(analysis, &analysis->session->notes);
    complete &= publish_notes(analysis, &analysis->remarks);
    note_end = analysis->report_pairs.count;
    complete &= publish_sources(analysis) && ARRAY_RESERVE(analysis->report_pairs, 1);
    analysis->report = (struct pmux_report){.size = sizeof analysis->report};
    if (!complete)
        return analysis_out_of_memory(analysis);
    analysis->report = (struct pmux_report){.size = sizeof analysis->report,
                                            .fact_count = (uint32_t)fact_end,
                                            .note_count = (uint32_t)(note_end - fact_end),
                                            .definition_count =
                                                (uint32_t)(analysis->report_pairs.count - note_end),
                                            .start_ns = analysis->start_ns,
                                            .facts = analysis->report_pairs.items,
                                            .notes = analysis->report_pairs.items + fact_end,
                                            .definitions = analysis->report_pairs.items + note_end};
    return 0;
}
