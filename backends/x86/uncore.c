/* What the name of an uncore event means, and which of them fit together. */
#include "backends/x86/uncore.h"

#include "backends/x86/matching.h"
#include "backends/x86/terms.h"
#include "lib/perf_event/access.h"
#include "lib/perf_event/silence.h"
#include "lib/perf_event/syntax.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FIXED_EVENT = 0xff, USUAL_COUNTERS = 0xf };

struct request {
    const struct pmux_event *event;
    struct terms terms;
    char kind[128];
    char box[32]; /* "_3", or empty for all */
};

static void set_pmu(struct request *request, const char *pmu)
{
    const char *kind;
    size_t length = uncore_split_name(pmu, &kind);

    snprintf(request->kind, sizeof request->kind, "%.*s", (int)length, kind);
    snprintf(request->box, sizeof request->box, "%s", kind + length);
    for (char *at = request->kind; *at; at++)
        *at = (char)tolower((unsigned char)*at);
}

static int add_event(struct uncore *uncore, const char *name, struct request *request,
                     struct pmux_error *error)
{
    const struct pmux_event *event = uncore->host->find_event(uncore->host, &uncore->model, name);
    const char *pmu = event_attribute(event, "pmu");

    if (!pmu)
        return -ENOENT;
    if (!request->kind[0])
        set_pmu(request, pmu);
    request->event = event;
    if (!event->encoding && !event_attribute(event, "unavailable"))
        return fail(error, -EINVAL, "the event %s has no encoding", event->name);
    return terms_parse(&request->terms, or_empty(event->encoding), error);
}

/* perf lets "uncore_" be left out, so without the hardware the usual kinds have to be known. */
static bool is_uncore_pmu(const struct uncore *uncore, const char *pmu, const char *kind)
{
    static const char *const usual[] = {"amd_df", "amd_l3", "amd_umc", "arb", "b2cmi", "cbox",
                                        "cha",    "clock",  "ha",      "iio", "imc",   "irp",
                                        "m2m",    "m3upi",  "pcu",     "qpi", "ubox",  "upi"};

    for (size_t i = 0; i < COUNT_OF(usual); i++)
        if (strcmp(kind, usual[i]) == 0)
            return true;
    return strncasecmp(pmu, "uncore_", 7) == 0 || uncore_box_count(uncore, kind);
}

/* NAME[:SUFFIXES] or PMU/[NAME,]TERMS/. The PMU's own aliases are left to the linux backend. */
static int parse(struct uncore *uncore, const char *name, struct request *request,
                 struct pmux_error *error)
{
    struct perf_syntax syntax;
    char first[NAME_LIMIT + 1];
    size_t length;
    int rc;

    if (!perf_syntax_split(&syntax, name) || perf_generic_find(syntax.body))
        return -ENOENT;
    length = strcspn(syntax.body, syntax.pmu[0] ? "," : ":");
    snprintf(first, sizeof first, "%.*s", (int)length, syntax.body);
    if (!syntax.pmu[0])
        return (rc = add_event(uncore, first, request, error)) < 0
                   ? rc
                   : terms_parse_suffixes(&request->terms, syntax.body + length, true, error);
    set_pmu(request, syntax.pmu);
    if (!is_uncore_pmu(uncore, syntax.pmu, request->kind))
        return -ENOENT;
    if (strchr(first, '='))
        return terms_parse(&request->terms, syntax.body, error);
    rc = add_event(uncore, first, request, error);
    return rc < 0 ? rc : terms_parse(&request->terms, syntax.body + length, error);
}

static const char *encoding_of(struct uncore *uncore, const struct request *request)
{
    struct buffer out = {0};
    const char *encoding;
    char pmu[192];

    snprintf(pmu, sizeof pmu, "%s%s%s", strncmp(request->kind, "amd_", 4) == 0 ? "" : "uncore_",
             request->kind, request->terms.one_unit && !request->box[0] ? "_0" : request->box);
    terms_print(&out, pmu, &request->terms);
    encoding = out.failed ? NULL : arena_strdup(&uncore->arena, buffer_text(&out));
    buffer_free(&out);
    return encoding;
}

static int find_boxes(struct uncore *uncore, const struct request *request,
                      struct uncore_counter *counter, struct pmux_error *error)
{
    uint32_t *count = &counter->base.instances;

    *count = 0;
    if (!(counter->pmus = ARENA_NEW(&uncore->arena, struct perf_pmu *, uncore->boxes.count + 1)))
        return fail_memory(error);
    FOR_EACH (box, uncore->boxes) {
        const char *kind;
        size_t length = uncore_split_name(box->name, &kind);
        int rc;

        if (strcmp(box->kind, request->kind) != 0 || (request->terms.one_unit && *count) ||
            (request->box[0] && strcmp(kind + length, request->box) != 0))
            continue;
        if ((rc = uncore_load_box(uncore, box, error)) < 0)
            return rc;
        counter->pmus[(*count)++] = box->pmu;
    }
    if (*count)
        return terms_apply(&request->terms, counter->pmus[0], &counter->attr, error);
    return fail(error, -ENODEV,
                "this machine has no %s%s PMU; it needs bare metal and the module %s_uncore",
                request->kind, request->box, strncmp(request->kind, "amd_", 4) ? "intel" : "amd");
}

static int probe(const struct uncore *uncore, const struct uncore_counter *counter,
                 struct pmux_error *error)
{
    const struct perf_pmu *pmu = counter->pmus[0];
    struct perf_place place = {.pid = -1, .cpu = (int)strtol(or_empty(pmu->cpus), NULL, 10)};
    struct perf_event_attr attr = counter->attr;
    int descriptor;

    attr.type = pmu->type;
    attr.disabled = 1;
    if ((descriptor = perf_open(&attr, place, -1)) < 0)
        return perf_explain(uncore->host, &attr, place, descriptor, error);
    close(descriptor);
    return perf_source_is_dead(uncore->cores) ? fail(error, -ENODEV, PERF_DEAD_PMU) : 0;
}

static uint64_t counters_of(const struct request *request)
{
    uint64_t named = event_counters(request->event, "counters");

    if (strstr(request->kind, "free_running"))
        return 0;
    if (terms_get(&request->terms, "event") == FIXED_EVENT &&
        strncmp(request->kind, "amd_", 4) != 0)
        return FIXED_COUNTER(0);
    return named ? named : USUAL_COUNTERS;
}

static int fill(struct uncore *uncore, const struct request *request,
                struct uncore_counter *counter, struct pmux_error *error)
{
    const struct pmux_event *event = request->event;
    int rc = 0;

    counter->base.size = sizeof counter->base;
    counter->base.scope = PMUX_SCOPE_SOCKET;
    counter->base.flags = PMUX_COUNTER_SUMMED;
    counter->base.instances = request->box[0] || request->terms.one_unit;
    counter->base.encoding = encoding_of(uncore, request);
    counter->base.unavailable = event_attribute(event, "unavailable");
    if (event) {
        counter->base.description = event_description(&uncore->arena, event);
        counter->base.unit = event->unit;
        counter->base.scale = event->scale;
    }
    counter->attr.size = sizeof counter->attr;
    counter->kind = map_intern(&uncore->kinds, request->kind);
    counter->counters = counters_of(request);
    counter->filter = terms_get(&request->terms, "config1") |
                      terms_get(&request->terms, "filter_tid") |
                      terms_get(&request->terms, "filter_opc") << 41;
    if (uncore->is_present && !counter->base.unavailable) {
        rc = find_boxes(uncore, request, counter, error);
        counter->filter = counter->attr.config1;
        if (rc == 0 && uncore->is_counting)
            rc = probe(uncore, counter, error);
    }
    if (rc < 0)
        counter->base.unavailable = arena_strdup(&uncore->arena, error->message);
    return rc == -ENOMEM || uncore->arena.failed || !counter->kind || !counter->base.encoding
               ? fail_memory(error)
               : 0;
}

int uncore_describe(struct uncore *uncore, const char *name, const struct pmux_counter **out,
                    struct pmux_error *error)
{
    int index = map_find_text(&uncore->names, name), rc;
    struct request request = {0};
    struct uncore_counter *counter;

    if (index >= 0) {
        *out = &uncore->counters.items[index]->base;
        return 0;
    }
    if ((rc = parse(uncore, name, &request, error)) < 0)
        return rc;
    if (!(counter = ARENA_NEW(&uncore->arena, struct uncore_counter, 1)))
        return fail_memory(error);
    if ((rc = fill(uncore, &request, counter, error)) < 0)
        return rc;
    if (!ARRAY_RESERVE(uncore->counters, uncore->counters.count + 1) ||
        (index = map_add_text(&uncore->names, name)) < 0)
        return fail_memory(error);
    uncore->counters.items[uncore->counters.count++] = counter;
    counter->base.name = uncore->names.entries.items[index].key;
    *out = &counter->base;
    return 0;
}

struct listing {
    struct uncore *uncore;
    pmux_counter_visitor *visit;
    void *context;
};

static int list_event(void *context, const struct pmux_event *event)
{
    const struct listing *listing = context;
    const struct pmux_counter *counter = NULL;
    struct pmux_error error;
    int rc = event_attribute(event, "pmu")
                 ? uncore_describe(listing->uncore, event->name, &counter, &error)
                 : -ENOENT;

    return rc == 0 ? listing->visit(listing->context, counter) : rc == -ENOMEM ? rc : 0;
}

int uncore_list(struct uncore *uncore, pmux_counter_visitor *visit, void *context)
{
    struct listing listing = {uncore, visit, context};

    return uncore->host->list_events(uncore->host, &uncore->model, list_event, &listing);
}

static bool kind_fits(const struct pmux_group *group, const char *kind)
{
    struct matching matching;
    uint64_t filter = 0;

    matching.used = 0;
    for (uint32_t i = 0; i < group->counter_count; i++) {
        const struct uncore_counter *counter = uncore_counter_of(group->counters[i]);

        if (counter->kind != kind || !counter->counters)
            continue;
        if ((filter && counter->filter && counter->filter != filter) ||
            !matching_add(&matching, counter->counters))
            return false;
        filter |= counter->filter;
    }
    return true;
}

bool uncore_fits(const struct pmux_group *group)
{
    for (uint32_t i = 0; i < group->counter_count; i++)
        if (!kind_fits(group, uncore_counter_of(group->counters[i])->kind))
            return false;
    return true;
}
