/* A profile remembers what was asked of its run, as facts, and a report on it asks the same. */
#include "core/analysis/manifest.h"

#include "core/plan.h"
#include "lib/support/number.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FACT_LEVEL FACT_REQUEST "level"
#define FACT_BY FACT_REQUEST "by"
#define FACT_SMT FACT_REQUEST "smt"
#define FACT_LIVE FACT_REQUEST "live"
#define FACT_FINDINGS FACT_REQUEST "findings"
#define FACT_OPTIONS FACT_REQUEST "options"

static const char *const remembered_options[] = {"kernel", "device", "cpus", "window"};

static const struct remembered_list {
    const char *key;
    size_t offset;
    bool selects; /* so that any selection of the user's replaces it */
} remembered_lists[] = {
    {FACT_REQUEST "metrics", offsetof(struct request, metrics), true},
    {FACT_REQUEST "events", offsetof(struct request, events), true},
    {FACT_DRILLED, offsetof(struct request, drilled), true},
    {FACT_REQUEST "set", offsetof(struct request, settings), false},
    {FACT_OPTIONS, offsetof(struct request, options), false},
};

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static struct strings *list_in(struct request *request, const struct remembered_list *list)
{
    return (struct strings *)(void *)((char *)request + list->offset);
}

static bool is_remembered_option(const char *option)
{
    for (size_t i = 0; i < COUNT_OF(remembered_options); i++)
        if (starts_with(option, remembered_options[i]) &&
            option[strlen(remembered_options[i])] == '=')
            return true;
    return false;
}

/* Frees the text. */
static int save_text(struct manifest *manifest, const char *key, struct buffer *text)
{
    int rc = text->failed ? manifest_no_memory(manifest) : 0;

    if (rc == 0 && text->length)
        SAVE(&manifest->saving, fact, key, buffer_text(text));
    buffer_free(text);
    return rc;
}

static int save_list(struct manifest *manifest, const char *key, const struct strings *list)
{
    struct buffer text = {0};

    FOR_EACH (item, *list)
        if (strcmp(key, FACT_OPTIONS) != 0 || is_remembered_option(*item))
            buffer_printf(&text, "%s\n", *item);
    return save_text(manifest, key, &text);
}

static int save_scopes(struct manifest *manifest)
{
    struct buffer text = {0};

    if (manifest->request.by)
        scopes_print(&text, manifest->request.by, &manifest->request.crossings);
    return save_text(manifest, FACT_BY, &text);
}

int recall_save_request(struct manifest *manifest)
{
    struct request *request = &manifest->request;
    char level[NUMBER_SIZE];
    int rc = 0;

    if (!manifest->saving.store)
        return 0;
    for (size_t i = 0; i < COUNT_OF(remembered_lists) && rc == 0; i++)
        rc = save_list(manifest, remembered_lists[i].key, list_in(request, &remembered_lists[i]));
    snprintf(level, sizeof level, "%u", request->level);
    if (request->level)
        SAVE(&manifest->saving, fact, FACT_LEVEL, level);
    if (request->smt)
        SAVE(&manifest->saving, fact, FACT_SMT, request->smt == PMUX_SMT_ON ? "on" : "off");
    if (request->findings)
        SAVE(&manifest->saving, fact, FACT_FINDINGS, "1");
    if (manifest->live)
        SAVE(&manifest->saving, fact, FACT_LIVE, "1");
    return rc < 0 ? rc : save_scopes(manifest);
}

/* What is remembered goes before what the user gives now, which therefore wins. */
static int recall_list(struct manifest *manifest, const struct remembered_list *list,
                       const char *value)
{
    const struct strings *given = list_in(&manifest->session->request, list);
    struct strings *items = list_in(&manifest->request, list);
    char *text = arena_strdup(&manifest->memory, value), *item;
    bool complete = text != NULL;

    items->count = 0;
    while (complete && (item = strsep(&text, "\n")))
        complete = !*item || ARRAY_PUSH(*items, item);
    FOR_EACH (own, *given)
        complete = complete && ARRAY_PUSH(*items, *own);
    return complete ? save_list(manifest, list->key, items) : manifest_no_memory(manifest);
}

static int recall_root(struct manifest *manifest, const char *path, const char *value)
{
    char *source;
    long rank = strtol(value, &source, 10);

    if (rank < RANK_CONFIG || rank > RANK_COMMON || *source != ' ')
        return fail(&manifest->error, -EBADMSG, "the profile's list of definitions is damaged");
    return catalog_add_root(manifest->session->catalog,
                            (struct root){path, source + 1, (enum rank)rank, .stored = true},
                            &manifest->error);
}

/* Format 1 has the scopes as a number, with these bits. */
static unsigned scopes_of_number(uint64_t number)
{
    static const unsigned bits[] = {BY_INTERVAL, BY_CPU,    BY_CORE,    BY_SOCKET,
                                    BY_THREAD,   BY_RANK,   BY_REGION,  BY_FUNCTION,
                                    BY_LINE,     BY_KERNEL, BY_DISPATCH};
    unsigned by = 0;

    for (size_t i = 0; i < COUNT_OF(bits); i++)
        if (number >> i & 1)
            by |= bits[i];
    return by;
}

static int recall_scopes(struct manifest *manifest, const char *value)
{
    struct request *request = &manifest->request;
    uint64_t number;

    if (number_parse_u64(value, &number))
        request->by = scopes_of_number(number);
    else if (scopes_parse(value, &request->by, &request->crossings, &manifest->error) < 0)
        return fail(&manifest->error, -EBADMSG, "the profile's scopes: %s",
                    manifest->error.message);
    return 0;
}

/* Format 1 has the number of an enum pmux_smt. */
static enum pmux_smt smt_of_text(const char *value)
{
    if (strcmp(value, "on") == 0 || strcmp(value, "2") == 0)
        return PMUX_SMT_ON;
    if (strcmp(value, "off") == 0 || strcmp(value, "1") == 0)
        return PMUX_SMT_OFF;
    return PMUX_SMT_UNKNOWN;
}

int recall_fact(struct manifest *manifest, const char *key, const char *value)
{
    const struct request *given = &manifest->session->request;
    struct request *request = &manifest->request;
    bool selects =
        !manifest->live && (given->metrics.count || given->events.count || given->configs.count);
    int rc = 0;

    manifest->generation++;
    for (size_t i = 0; i < COUNT_OF(remembered_lists); i++) {
        if (strcmp(key, remembered_lists[i].key) != 0)
            continue;
        if (selects && remembered_lists[i].selects)
            return 0;
        return recall_list(manifest, &remembered_lists[i], value);
    }
    if (strcmp(key, FACT_LEVEL) == 0) {
        unsigned long level = strtoul(value, NULL, 10);

        if (given->level || selects)
            return 0;
        request->level = level < LEVEL_LIMIT ? (unsigned)level : LEVEL_LIMIT;
    } else if (strcmp(key, FACT_BY) == 0) {
        if (given->by)
            return 0;
        rc = recall_scopes(manifest, value);
    } else if (strcmp(key, FACT_SMT) == 0) {
        if (given->smt)
            return 0;
        request->smt = smt_of_text(value);
    } else if (strcmp(key, FACT_FINDINGS) == 0) {
        request->findings |= !selects && !given->by;
    } else if (strcmp(key, FACT_LIVE) == 0) {
        manifest->was_live = true;
    } else if (starts_with(key, FACT_ROOT)) {
        rc = recall_root(manifest, key + strlen(FACT_ROOT), value);
    }
    if (rc == 0)
        SAVE(&manifest->saving, fact, key, value);
    return rc;
}
