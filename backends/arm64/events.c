/* Events by name and by code. */
#include "backends/arm64/internal.h"

#include "lib/perf_event/access.h"
#include "lib/perf_event/silence.h"
#include "lib/perf_event/syntax.h"
#include "lib/support/number.h"

#include <stdio.h>
#include <string.h>

int counter_event_code(const struct perf_counter *counter)
{
    bool is_raw =
        counter->attr.type == counter->source->pmu->type || counter->attr.type == PERF_TYPE_RAW;

    return is_raw && counter->attr.config < EVENT_CODE_COUNT ? (int)counter->attr.config : -1;
}

/* r11 as perf writes it, 0x11 as Arm's and Ascend's manuals do, or event=0x11. */
static bool parse_code(const char *name, uint64_t *code)
{
    if (strncasecmp(name, "event=", 6) == 0)
        return number_parse_u64(name + 6, code);
    if (strncasecmp(name, "0x", 2) == 0)
        return number_parse_u64(name, code);
    return perf_raw_parse(name, code);
}

int events_resolve(struct perf_source *source, const char *name, struct perf_counter *counter,
                   struct pmux_error *error)
{
    uint64_t code;

    if (!parse_code(name, &code))
        return -ENOENT;
    counter->attr.type = source->pmu->type;
    return perf_pmu_set(source->pmu, &counter->attr, "event", code, error);
}

static int remember_event(void *context, const struct pmux_event *event)
{
    struct core *core = context;

    return ARRAY_PUSH(core->named, event) ? 0 : -ENOMEM;
}

/* This reads every table, so it is only for events that were given by code. */
static int find_by_code(struct core *core, int code, const struct pmux_event **found,
                        struct pmux_error *error)
{
    const struct pmux_host *host = core->source.host;

    if (!core->has_named) {
        int rc = host->list_events(host, &core->source.device, remember_event, core);

        if (rc < 0) {
            core->named.count = 0;
            return fail(error, rc, "cannot read the event tables: %s", strerror(-rc));
        }
        core->has_named = true;
    }
    FOR_EACH (event, core->named)
        if (terms_event_code(core->source.pmu, (*event)->encoding) == code) {
            *found = *event;
            break;
        }
    return 0;
}

/* A capture's codes are shown by the table's names, or else as numbers. A live count keeps the
 * name that the user gave it. */
static void rename_code(struct core *core, struct perf_counter *counter, int code)
{
    struct perf_syntax syntax;
    char number[16];
    uint64_t parsed;

    if (core->source.pmu->is_present || !perf_syntax_split(&syntax, counter->base.name) ||
        !parse_code(syntax.body, &parsed))
        return;
    snprintf(number, sizeof number, "0x%x", (unsigned)code);
    counter->base.name =
        arena_printf(&core->source.arena, "%s%s%s", counter->event ? counter->event->name : number,
                     syntax.modifiers[0] ? ":" : "", syntax.modifiers);
}

static const char *explain_absence(struct core *core, int code, enum support support)
{
    struct perf_source *source = &core->source;

    if (support == SUPPORT_NOT_IN_SYSFS)
        return arena_printf(&source->arena, "the PMU %s does not implement event 0x%x",
                            source->pmu->name, (unsigned)code);
    if (support == SUPPORT_NOT_IN_TABLE)
        return arena_printf(&source->arena, "the %s has no event 0x%x", source->device.description,
                            (unsigned)code);
    return NULL;
}

/* INST_RETIRED, CPU_CYCLES, OP_RETIRED and OP_SPEC. */
static bool is_never_zero(int code)
{
    return code == 0x08 || code == EVENT_CPU_CYCLES || code == 0x3a || code == 0x3b;
}

static void tell_hidden_slots(const struct core *core, int code, enum support support)
{
    if (code == EVENT_STALL_SLOT_BACKEND && support == SUPPORT_NOT_IN_SYSFS &&
        (!core->has_table || code_set_has(&core->in_table, EVENT_STALL_SLOT_BACKEND)))
        host_log(core->source.host, PMUX_LEVEL_INFO,
                 "%s has no STALL_SLOT events, which KVM hides from its guests, so top-down has "
                 "only stall cycles, without Retiring and Bad_Speculation",
                 core->source.pmu->name);
}

int events_finish(struct perf_source *source, struct perf_counter *counter,
                  struct pmux_error *error)
{
    struct core *core = core_of(&source->device);
    int code = counter_event_code(counter), support = SUPPORT_CERTAIN;

    if (code >= 0) {
        int rc = counter->event ? 0 : find_by_code(core, code, &counter->event, error);

        support = rc < 0 ? rc : support_judge(core, (unsigned)code, counter->event, error);
        if (support < 0)
            return support;
        if (counter->event)
            counter->base.description = counter->event->description;
        rename_code(core, counter, code);
        tell_hidden_slots(core, code, (enum support)support);
        counter->base.unavailable = explain_absence(core, code, (enum support)support);
    } else if (source->pmu->is_present) {
        perf_counter_probe(counter); /* the kernel refuses a generic event that it cannot map */
    }
    if (support == SUPPORT_DOUBTFUL)
        counter->doubt = "it read 0, as any code that the core lacks does, and neither sysfs nor "
                         "the core's table vouches for it";
    else if (core->is_pmuv3 && is_never_zero(code))
        perf_counter_try(counter, (uint64_t)code);
    return source->arena.failed ? fail_memory(error) : 0;
}

int events_describe(void *self, const struct pmux_device *device, const char *name,
                    const struct pmux_counter **counter, struct pmux_error *error)
{
    struct perf_source *source = perf_source_of(device);
    const struct perf_generic *generic = perf_generic_find(name);
    const char *terms = strchr(name, '/');
    char local[NAME_LIMIT + 1];

    (void)self;
    /* Spares reading the rarely used tables in search of task-clock. */
    if (generic && generic->type == PERF_TYPE_SOFTWARE)
        return -ENOENT;
    /* Another machine's PMU can have any of the kernel's names. */
    if (!source->pmu->is_present && terms && strncasecmp(name, "armv", 4) == 0 &&
        (size_t)snprintf(local, sizeof local, "cpu%s", terms) < sizeof local)
        name = local;
    return perf_source_describe(source, name, counter, error);
}

struct listing {
    pmux_counter_visitor *visit;
    void *context;
    struct code_set seen;
};

/* Each event of this core once, and perf's generic names where there is a kernel to map them. */
static int filter_listed(void *context, const struct pmux_counter *base)
{
    struct listing *listing = context;
    const struct perf_counter *counter = perf_counter_of(base);
    const struct core *core = core_of(&counter->source->device);
    int code = counter_event_code(counter);

    if (code < 0 || code_set_has(&listing->seen, (unsigned)code))
        return core->source.pmu->is_present && perf_generic_find(base->name)
                   ? listing->visit(listing->context, base)
                   : 0;
    code_set_add(&listing->seen, (unsigned)code);
    if (base->unavailable && !code_set_has(&core->in_table, (unsigned)code))
        return 0;
    return listing->visit(listing->context, base);
}

int events_list(void *self, const struct pmux_device *device, pmux_counter_visitor *visit,
                void *context)
{
    struct listing listing = {.visit = visit, .context = context};

    (void)self;
    return perf_source_list(perf_source_of(device), filter_listed, &listing);
}
