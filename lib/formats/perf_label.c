#include "lib/formats/perf_label.h"

#include "lib/support/array.h"
#include "lib/support/name.h"
#include "lib/support/number.h"

#include <stdio.h>
#include <strings.h>

#define MODIFIERS "ukhIGHpPSDWebR"

static bool is_core_pmu(const char *pmu)
{
    static const char *const prefixes[] = {"cpu_", "armv7_", "armv8_", "armv9_", "apple_"};

    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (!strncasecmp(pmu, prefixes[i], strlen(prefixes[i])))
            return true;
    return !strcasecmp(pmu, "cpu");
}

static bool is_software(const char *name)
{
    static const char *const names[] = {
        "task-clock",       "cpu-clock",        "page-faults",     "faults",     "minor-faults",
        "major-faults",     "context-switches", "cpu-migrations",  "migrations", "cs",
        "alignment-faults", "emulation-faults", "cgroup-switches", "bpf-output", "dummy",
        "duration_time",    "user_time",        "system_time"};
    const char *colon = strchr(name, ':');

    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (name_equal(name, names[i]))
            return true;
    /* A tracepoint or breakpoint, unlike an event with a vendor's suffix, is lower case and has no
     * dot before its colon. */
    return colon &&
           strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_-") == (size_t)(colon - name);
}

static bool is_of_scheduler(const char *name)
{
    return name_equal(name, "cs") || strcasestr(name, "-switches") ||
           strcasestr(name, "migrations");
}

/* Cuts ":uk" off a name, and returns "uk" or "". */
static const char *cut_modifiers(char *name)
{
    char *colon = strrchr(name, ':');

    if (!colon || !colon[1] || colon[1 + strspn(colon + 1, MODIFIERS)])
        return "";
    *colon = '\0';
    return colon + 1;
}

static const char *privilege_levels(struct arena *arena, const char *modifiers)
{
    bool user = strchr(modifiers, 'u'), kernel = strchr(modifiers, 'k');
    bool hypervisor = strchr(modifiers, 'h');

    if (!user && !kernel && !hypervisor)
        return NULL;
    return arena_printf(arena, "%s%s%s", user ? "u" : "", kernel ? "k" : "", hypervisor ? "h" : "");
}

static struct perf_label name_event(struct arena *arena, const char *name, const char *modifiers,
                                    const char *pmu)
{
    if (!*pmu && !strncasecmp(name, "unc_", 4))
        pmu = "uncore";
    else if (!*pmu && !is_software(name))
        pmu = "cpu";
    return (struct perf_label){
        .name = *modifiers ? arena_printf(arena, "%s:%s", name, modifiers) : name,
        .device = pmu,
        .modifiers = privilege_levels(arena, modifiers),
        .on_cpu = is_core_pmu(pmu),
        .is_blind = strchr(modifiers, 'u') && !strchr(modifiers, 'k') && is_of_scheduler(name),
    };
}

struct perf_label perf_label_parse(struct arena *arena, struct span text, struct span pmu)
{
    const char *whole = arena_strndup(arena, text.text, text.length);
    const char *bracketed = pmu.length ? arena_strndup(arena, pmu.text, pmu.length) : "";
    char *name = arena_strdup(arena, whole);

    if (arena->failed)
        return (struct perf_label){0};

    char *open = strchr(name, '/'), *close = strrchr(name, '/');
    if (open == close) {
        const char *modifiers = cut_modifiers(name);

        return name_event(arena, name, modifiers, bracketed);
    }

    *open = *close = '\0';
    const char *modifiers = close[1] ? close + 1 + (close[1] == ':') : cut_modifiers(open + 1);
    if (is_core_pmu(name) && !strpbrk(open + 1, ",="))
        return name_event(arena, open + 1, modifiers, name);

    /* In "cycles/period=1000/", what stands before the slash is no PMU. */
    bool is_event = !strcmp(name, "cycles") || !strcmp(name, "instructions") ||
                    strpbrk(name, ".-") || is_software(name);
    struct perf_label event =
        name_event(arena, name, modifiers, *bracketed || is_event ? bracketed : name);
    event.name = whole;
    return event;
}

bool perf_cpu_id(const char *text, char id[PERF_CPU_ID_SIZE])
{
    char copy[PERF_CPU_ID_SIZE], *rest, *vendor;
    uint64_t midr, numbers[3];

    snprintf(copy, sizeof copy, "%s", text);
    if (!(vendor = strtok_r(copy, ",", &rest)))
        return false;
    if (number_parse_u64(vendor, &midr) && midr <= UINT32_MAX) {
        snprintf(id, PERF_CPU_ID_SIZE, "0x%08x", (unsigned)midr);
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (!number_parse_u64(or_empty(strtok_r(NULL, ",", &rest)), &numbers[i]))
            return false;
    snprintf(id, PERF_CPU_ID_SIZE, "%.24s-%u-%X-%X", vendor, (unsigned)numbers[0],
             (unsigned)numbers[1], (unsigned)numbers[2]);
    return true;
}
