/* PAPI's presets and native events as counters. Each is opened once, to see that it works. */
#include "backends/papi/internal.h"
#include "lib/perf_event/silence.h"
#include "lib/support/buffer.h"
#include "lib/support/name.h"

#include <stdio.h>
#include <string.h>

/* The kernel's software events, where PAPI leaves out what matters. */
static const struct quirk {
    const char *name, *alias;
    const char *unit;
    bool in_kernel; /* happens only there, so it would read 0 in PAPI's user domain */
} quirks[] = {
    {"task-clock", "", "ns", false},
    {"cpu-clock", "", "ns", false},
    {"page-faults", "faults", NULL, false},
    {"minor-faults", "page-faults-min", NULL, false},
    {"major-faults", "page-faults-maj", NULL, false},
    {"context-switches", "cs", NULL, true},
    {"cpu-migrations", "migrations", NULL, true},
    {"cgroup-switches", "", NULL, true},
};

static const char *after_prefix(const char *text, const char *prefix)
{
    return strncasecmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : text;
}

static const struct quirk *find_quirk(const char *symbol)
{
    const char *name = after_prefix(after_prefix(symbol, "perf::"), "PERF_COUNT_SW_");
    char bare[32];

    snprintf(bare, sizeof bare, "%.*s", (int)strcspn(name, ":"), name);
    for (size_t i = 0; i < COUNT_OF(quirks); i++)
        if (*bare && (name_equal(bare, quirks[i].name) || name_equal(bare, quirks[i].alias)))
            return &quirks[i];
    return NULL;
}

static bool is_preset(int code)
{
    return IS_PRESET(code) || IS_USER_DEFINED(code);
}

/* A preset is spelled out in native events. */
static const char *encode(struct arena *arena, const PAPI_event_info_t *info)
{
    struct buffer text = {0};
    const char *encoding;

    if (!is_preset((int)info->event_code) || info->count == 0)
        return arena_strdup(arena, info->symbol);
    if (info->count == 1 && !info->postfix[0])
        return arena_strdup(arena, info->name[0]);
    buffer_puts(&text, info->postfix[0] ? info->postfix : info->derived);
    for (unsigned i = 0; i < info->count && i < PAPI_MAX_INFO_TERMS; i++)
        buffer_printf(&text, "%s%s", i ? ", " : "(", info->name[i]);
    buffer_putc(&text, ')');
    encoding = text.failed ? NULL : arena_strdup(arena, buffer_text(&text));
    buffer_free(&text);
    return encoding;
}

static const char *why_unavailable(const struct papi *papi, const struct component *component,
                                   const PAPI_event_info_t *info, const struct event *event)
{
    const struct pmux_counter *counter = &event->counter;
    int code;

    if (component->disabled)
        return component->disabled;
    if (is_preset((int)info->event_code) && info->count == 0)
        return "PAPI does not define this preset for this CPU";
    if (component->reach == REACH_CALLER && papi->target_kind != PMUX_TARGET_THREAD &&
        papi->target_kind != PMUX_TARGET_NONE)
        return "this PAPI component sees only the process that calls it, so it counts only in "
               "regions";
    code = eventset_try(papi, component, &counter, 1);
    return code == PAPI_OK ? NULL : explain_code(code);
}

static struct event *make_event(const struct papi *papi, struct arena *arena,
                                const struct component *component, const PAPI_event_info_t *info)
{
    const struct quirk *quirk = component->reach == REACH_TARGET ? find_quirk(info->symbol) : NULL;
    bool gauge = component->gauges || info->timescope == PAPI_TIMESCOPE_POINT ||
                 info->value_type == PAPI_VALUETYPE_ABSOLUTE;
    struct event *event = ARENA_NEW(arena, struct event, 1);

    if (!event)
        return NULL;
    event->is_float = info->data_type == PAPI_DATATYPE_FP64;
    event->counter = (struct pmux_counter){
        .size = sizeof event->counter,
        .type = gauge || event->is_float ? PMUX_TYPE_F64 : PMUX_TYPE_U64,
        .kind = gauge ? PMUX_KIND_GAUGE : PMUX_KIND_CUMULATIVE,
        .scope = component->reach == REACH_TARGET ? PMUX_SCOPE_THREAD : PMUX_SCOPE_DEVICE,
        .name = arena_strdup(arena, info->symbol),
        .description = arena_strdup(arena, info->long_descr),
        .unit = quirk ? quirk->unit : arena_strdup(arena, info->units[0] ? info->units : NULL),
        .encoding = encode(arena, info),
    };
    event->papi_name = event->counter.name;
    event->in_kernel = quirk && quirk->in_kernel;
    event->kernel_name =
        quirk && !strchr(after_prefix(info->symbol, "perf::"), ':') ? quirk->name : NULL;
    if (quirk && quirk->in_kernel && !strstr(info->symbol, ":k="))
        event->papi_name = arena_printf(arena, "%s:k=1", info->symbol);
    if (arena->failed || !event->counter.encoding)
        return NULL;
    event->counter.unavailable = why_unavailable(papi, component, info, event);
    if (papi->has_dead_pmu && component->reach == REACH_TARGET && !quirk)
        event->counter.unavailable = PERF_DEAD_PMU;
    if (quirk && quirk->in_kernel && strstr(info->symbol, ":k=0"))
        event->counter.unavailable = "it happens only in the kernel, which :k=0 leaves out";
    return event;
}

static bool get_info(const struct component *component, int code, PAPI_event_info_t *info)
{
    memset(info, 0, sizeof *info);
    if (PAPI_get_event_info(code, info) != PAPI_OK)
        return false;
    return (is_preset(code) ? 0 : PAPI_get_event_component(code)) == component->index;
}

/* PAPI ignores case, but not the difference between '-' and '_'. */
static bool look_up(const struct component *component, const char *name, PAPI_event_info_t *info)
{
    static const char separators[] = {0, '_', '-'};
    char spelling[PAPI_HUGE_STR_LEN];
    int code;

    if (!*name || strlen(name) >= PAPI_2MAX_STR_LEN)
        return false;
    for (size_t i = 0; i < COUNT_OF(separators); i++) {
        snprintf(spelling, sizeof spelling, "%s", name);
        for (char *at = spelling; separators[i] && (at = strpbrk(at, "-_ ")); at++)
            *at = separators[i];
        if (PAPI_event_name_to_code(spelling, &code) == PAPI_OK)
            return get_info(component, code, info);
    }
    return false;
}

int papi_describe(void *self, const struct pmux_device *device, const char *name,
                  const struct pmux_counter **counter, struct pmux_error *error)
{
    struct papi *papi = self;
    struct component *component = component_of(device);
    char folded[NAME_LIMIT + 1];
    size_t length = name_fold(folded, name);
    int number = map_find(&component->names, folded, length);
    PAPI_event_info_t info;
    struct event *event;

    if (number >= 0) {
        *counter = &component->events.items[number]->counter;
        return 0;
    }
    if (library_start() != PAPI_OK || !look_up(component, name, &info))
        return -ENOENT;
    event = make_event(papi, &papi->arena, component, &info);
    if (!event || !ARRAY_PUSH(component->events, event))
        return fail_memory(error);
    if (map_add(&component->names, folded, length) < 0) {
        component->events.count--;
        return fail_memory(error);
    }
    *counter = &event->counter;
    return 0;
}

struct listing {
    const struct papi *papi;
    const struct component *component;
    pmux_counter_visitor *visit;
    void *context;
};

static int list_one(const struct listing *listing, int code)
{
    struct arena arena = {0};
    PAPI_event_info_t info;
    const struct event *event;
    int rc;

    /* Among the unit masks are qualifiers that take a value, such as ":cpu=0". */
    if (!get_info(listing->component, code, &info) || strchr(info.symbol, '='))
        return 0;
    event = make_event(listing->papi, &arena, listing->component, &info);
    rc = event ? listing->visit(listing->context, &event->counter) : -ENOMEM;
    arena_free(&arena);
    return rc;
}

static int list_presets(const struct listing *listing, int code)
{
    int rc = 0;

    for (int more = PAPI_enum_event(&code, PAPI_ENUM_FIRST); more == PAPI_OK && rc == 0;
         more = PAPI_enum_event(&code, PAPI_ENUM_EVENTS))
        rc = list_one(listing, code);
    return rc;
}

static int list_natives(const struct listing *listing)
{
    int index = listing->component->index, code = (int)PAPI_NATIVE_MASK, rc = 0;
    bool has_masks = PAPI_get_component_info(index)->cntr_umasks;

    for (int more = PAPI_enum_cmp_event(&code, PAPI_ENUM_FIRST, index); more == PAPI_OK && rc == 0;
         more = PAPI_enum_cmp_event(&code, PAPI_ENUM_EVENTS, index)) {
        int masked = code;

        rc = list_one(listing, code);
        while (has_masks && rc == 0 &&
               PAPI_enum_cmp_event(&masked, PAPI_NTV_ENUM_UMASKS, index) == PAPI_OK)
            rc = list_one(listing, masked);
    }
    return rc;
}

int papi_list(void *self, const struct pmux_device *device, pmux_counter_visitor *visit,
              void *context)
{
    struct listing listing = {self, component_of(device), visit, context};
    int rc = 0;

    if (listing.component->index == 0) {
        rc = list_presets(&listing, (int)PAPI_PRESET_MASK);
        if (rc == 0)
            rc = list_presets(&listing, (int)PAPI_UE_MASK);
    }
    return rc || listing.component->disabled ? rc : list_natives(&listing);
}
