#include "lib/perf_event/counter.h"

#include "lib/perf_event/silence.h"
#include "lib/perf_event/syntax.h"
#include "lib/support/number.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool is_core(const struct perf_source *source)
{
    return source->pmu && source->pmu->is_core;
}

bool perf_counter_is_core(const struct perf_counter *counter)
{
    uint32_t type = counter->attr.type;

    return is_core(counter->source) &&
           (type == counter->source->pmu->type || type == PERF_TYPE_RAW ||
            type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE);
}

static bool is_named(const struct perf_source *source, const char *pmu)
{
    const char *device = source->device.name;

    if (name_equal(pmu, device) || (!strncmp(device, "uncore_", 7) && name_equal(pmu, device + 7)))
        return true;
    if (source->pmu && source->box_count < 2 && name_equal(pmu, source->pmu->name))
        return true;
    return is_core(source) && name_equal(pmu, "cpu");
}

/* A name that the backend, the YAML or sysfs defines. */
static int resolve_defined(struct perf_source *source, const char *name,
                           struct perf_counter *counter, struct pmux_error *error)
{
    const struct pmux_host *host = source->host;
    const struct perf_alias *alias;
    const struct pmux_event *event;
    int result = source->resolve ? source->resolve(source, name, counter, error) : -ENOENT;

    if (result != -ENOENT || !source->pmu)
        return result;
    event = host->find_event ? host->find_event(host, &source->device, name) : NULL;
    if (event && event->encoding) {
        counter->event = event;
        counter->base.description = event->description;
        counter->base.unit = event->unit;
        counter->base.scale = event->scale;
        return perf_pmu_apply(source->pmu, &counter->attr, event->encoding, error);
    }
    if (!(alias = perf_pmu_alias(source->pmu, name)))
        return -ENOENT;
    counter->base.unit = alias->unit;
    counter->base.scale = alias->scale;
    counter->base.kind = alias->is_snapshot ? PMUX_KIND_GAUGE : PMUX_KIND_CUMULATIVE;
    return perf_pmu_apply(source->pmu, &counter->attr, alias->terms, error);
}

/* A generic event has one meaning under both its names, and the PMU's own code for it wins, so
 * that it shares an encoding with the vendor's name. */
static int resolve_generic(struct perf_source *source, const struct perf_generic *generic,
                           struct perf_counter *counter, struct pmux_error *error)
{
    int result = resolve_defined(source, generic->name, counter, error);

    if (result == -ENOENT && generic->alias)
        result = resolve_defined(source, generic->alias, counter, error);
    if (!counter->base.description)
        counter->base.description = generic->description;
    if (result != -ENOENT)
        return result;
    counter->attr.type = generic->type;
    counter->attr.config = generic->config | perf_pmu_selector(source->pmu);
    return 0;
}

static int resolve_name(struct perf_source *source, const char *name, struct perf_counter *counter,
                        struct pmux_error *error)
{
    const struct perf_generic *generic = is_core(source) ? perf_generic_find(name) : NULL;
    uint64_t config;
    int result;

    if (generic && generic->type != PERF_TYPE_SOFTWARE)
        return resolve_generic(source, generic, counter, error);
    result = resolve_defined(source, name, counter, error);
    if (result != -ENOENT || !is_core(source) || !perf_raw_parse(name, &config))
        return result;
    counter->attr.config = config;
    return 0;
}

/* The event's name among the terms, or NULL. */
static const char *name_in_term(struct perf_source *source, const char *term)
{
    if (!strncmp(term, "event=", 6) && !strchr("0123456789", term[6]))
        return term + 6;
    if (strchr(term, '=') || (source->pmu && perf_pmu_field(source->pmu, term)))
        return NULL;
    return term;
}

/* The name is applied first, wherever it stands, so that the other terms amend it. */
static int resolve_terms(struct perf_source *source, char *body, struct perf_counter *counter,
                         struct pmux_error *error)
{
    struct buffer terms = {0};
    const char *name = NULL;
    int result = 0;
    char *rest;

    for (char *term = strtok_r(body, ",", &rest); term; term = strtok_r(NULL, ",", &rest)) {
        term += strspn(term, " ");
        if (!strncmp(term, "name=", 5)) {
            const char *label = term + 5 + strspn(term + 5, "'\"");

            counter->base.name = arena_strndup(&source->arena, label, strcspn(label, "'\""));
        } else if (!name && name_in_term(source, term)) {
            name = name_in_term(source, term);
        } else if (strncmp(term, "metric-id=", 10) != 0 && strncmp(term, "percore=", 8) != 0) {
            buffer_printf(&terms, "%s,", term);
        }
    }
    if (name)
        result = resolve_name(source, name, counter, error);
    else if (!terms.length)
        result = -ENOENT;
    if (!result && terms.failed)
        result = fail_memory(error);
    if (!result && terms.length)
        result = source->pmu
                     ? perf_pmu_apply(source->pmu, &counter->attr, buffer_text(&terms), error)
                     : -ENOENT;
    buffer_free(&terms);
    return result;
}

static const char *encoding_of(struct perf_source *source, struct perf_event_attr attr)
{
    struct buffer text = {0};
    const char *encoding;

    if (attr.type == PERF_TYPE_HARDWARE || attr.type == PERF_TYPE_HW_CACHE)
        attr.config &= UINT32_MAX;
    if (!source->pmu || attr.type != source->pmu->type)
        buffer_printf(&text, "type=%u,", attr.type);
    perf_encoding_print(&text, &attr);
    encoding = text.failed ? NULL : arena_strdup(&source->arena, buffer_text(&text));
    buffer_free(&text);
    return encoding;
}

static int complete(struct perf_source *source, struct perf_counter *counter, const char *modifiers,
                    struct pmux_error *error)
{
    struct pmux_counter *base = &counter->base;
    char canonical[8];
    int result;

    perf_modifiers_apply(&counter->attr, modifiers);
    if (source->finish && (result = source->finish(source, counter, error)) < 0)
        return result;
    if (perf_counter_is_core(counter) && perf_source_is_dead(source))
        base->unavailable = PERF_DEAD_PMU;
    perf_modifiers_print(canonical, &counter->attr);
    if (canonical[0])
        base->modifiers = arena_strdup(&source->arena, canonical);
    if (source->box_count > 1 && !base->shape && !(base->flags & PMUX_COUNTER_SUMMED))
        base->shape = arena_printf(&source->arena, "box=%u", source->box_count);
    if (!base->encoding)
        base->encoding = encoding_of(source, counter->attr);
    return !base->encoding || source->arena.failed ? fail_memory(error) : 0;
}

/* Turns perf's NAME/period=N/ into the name alone, and gives N; else 0. */
static uint64_t take_period(const struct perf_source *source, struct perf_syntax *syntax)
{
    uint64_t period;

    if (!syntax->pmu[0] || is_named(source, syntax->pmu) ||
        strncmp(syntax->body, "period=", 7) != 0 || !number_parse_u64(syntax->body + 7, &period))
        return 0;
    memcpy(syntax->body, syntax->pmu, sizeof syntax->pmu);
    syntax->pmu[0] = '\0';
    return period;
}

static int build(struct perf_source *source, const char *name, struct perf_counter *counter,
                 struct pmux_error *error)
{
    struct perf_syntax syntax;
    uint64_t period;
    int result;

    if (!perf_syntax_split(&syntax, name))
        return -ENOENT;
    period = take_period(source, &syntax);
    if (syntax.pmu[0] && !is_named(source, syntax.pmu))
        return -ENOENT;
    *counter = (struct perf_counter){
        .base = {.size = sizeof counter->base, .name = name},
        .attr = {.size = sizeof counter->attr, .type = source->pmu ? source->pmu->type : 0},
        .source = source};
    if (source->pmu && source->pmu->is_uncore)
        counter->base.scope = PMUX_SCOPE_SOCKET;
    if (source->box_count > 1)
        counter->base.instances = source->box_count;
    result = syntax.pmu[0] ? resolve_terms(source, syntax.body, counter, error)
                           : resolve_name(source, syntax.body, counter, error);
    if (period)
        counter->attr.sample_period = period;
    return result < 0 ? result : complete(source, counter, syntax.modifiers, error);
}

int perf_source_describe(struct perf_source *source, const char *name,
                         const struct pmux_counter **out, struct pmux_error *error)
{
    struct perf_counter built, *counter;
    int index = map_find_text(&source->names, name), result;

    if (index < 0) {
        if ((result = build(source, name, &built, error)) < 0)
            return result;
        built.base.name = arena_strdup(&source->arena, built.base.name);
        counter = arena_copy(&source->arena, &built, 1, sizeof built);
        if (source->arena.failed || !ARRAY_RESERVE(source->counters, source->counters.count + 1) ||
            (index = map_add_text(&source->names, name)) < 0)
            return fail_memory(error);
        /* A hook may have described this same name in the meantime. */
        if ((size_t)index == source->counters.count)
            source->counters.items[source->counters.count++] = counter;
    }
    *out = &source->counters.items[index]->base;
    return 0;
}

struct listing {
    struct perf_source *source;
    pmux_counter_visitor *visit;
    void *context;
    struct map seen;
};

static int list_name(struct listing *listing, const char *name)
{
    struct pmux_error error;
    struct perf_counter counter;
    char folded[NAME_LIMIT + 1];
    size_t count = listing->seen.entries.count;
    int result = map_add(&listing->seen, folded, name_fold(folded, name));

    if (result < 0 || (size_t)result < count)
        return result < 0 ? result : 0;
    result = build(listing->source, name, &counter, &error);
    if (result == -ENOMEM || result == -ENOENT)
        return result == -ENOMEM ? result : 0;
    if (result < 0)
        counter.base = (struct pmux_counter){
            .size = sizeof counter.base, .name = name, .unavailable = error.message};
    return listing->visit(listing->context, &counter.base);
}

static int list_event(void *context, const struct pmux_event *event)
{
    return list_name(context, event->name);
}

int perf_source_list(struct perf_source *source, pmux_counter_visitor *visit, void *context)
{
    struct listing listing = {.source = source, .visit = visit, .context = context};
    const struct pmux_host *host = source->host;
    const struct perf_generic *generic;
    const struct perf_alias *alias;
    int result = 0;

    for (size_t i = 0; !result && is_core(source) && (generic = perf_generic_at(i)); i++)
        if (generic->type != PERF_TYPE_SOFTWARE)
            result = list_name(&listing, generic->name);
    if (!result && source->pmu && host->list_events)
        result = host->list_events(host, &source->device, list_event, &listing);
    for (size_t i = 0; !result && source->pmu && (alias = perf_pmu_alias_at(source->pmu, i)); i++)
        result = list_name(&listing, alias->name);
    map_free(&listing.seen);
    return result;
}

void perf_source_free(struct perf_source *source)
{
    perf_pmu_free(source->pmu);
    map_free(&source->names);
    map_free(&source->reasons);
    free(source->counters.items);
    free(source->trials.items);
    arena_free(&source->arena);
}
