/* Finds the machine's uncore PMUs. */
#include "backends/x86/uncore.h"
#include "lib/support/cpulist.h"
#include "lib/support/name.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool starts_with(const char *text, const char *prefix)
{
    return strncasecmp(text, prefix, strlen(prefix)) == 0;
}

size_t uncore_split_name(const char *pmu, const char **kind)
{
    size_t length, end;

    *kind = starts_with(pmu, "uncore_") ? pmu + strlen("uncore_") : pmu;
    length = end = strlen(*kind);
    while (end && isdigit((unsigned char)(*kind)[end - 1]))
        end--;
    return end > 1 && end < length && (*kind)[end - 1] == '_' ? end - 1 : length;
}

static int add_box(void *context, const char *name)
{
    struct uncore *uncore = context;
    const char *kind;
    size_t length = uncore_split_name(name, &kind);
    struct box box = {0};

    if (!starts_with(name, "uncore_") && !starts_with(name, "amd_l") &&
        !starts_with(name, "amd_df") && !starts_with(name, "amd_umc"))
        return 0;
    box.name = arena_strdup(&uncore->arena, name);
    box.kind = arena_strndup(&uncore->arena, kind, length);
    return !uncore->arena.failed && ARRAY_PUSH(uncore->boxes, box) ? 0 : -ENOMEM;
}

unsigned uncore_box_count(const struct uncore *uncore, const char *kind)
{
    unsigned count = 0;

    FOR_EACH (box, uncore->boxes)
        count += name_equal(box->kind, kind);
    return count;
}

int uncore_load_box(struct uncore *uncore, struct box *box, struct pmux_error *error)
{
    return box->pmu ? 0 : perf_pmu_load(uncore->host, box->name, &box->pmu, error);
}

/* Intel's hundreds of boxes all name one CPU of each socket. AMD's each name their own. */
static int find_cpus(struct uncore *uncore, const struct cpu *cpu, struct pmux_error *error)
{
    struct cpulist all = {0}, own;
    struct buffer text = {0};

    FOR_EACH (box, uncore->boxes) {
        int rc = uncore_load_box(uncore, box, error);

        if (rc == -ENOMEM)
            return rc;
        if (rc < 0 || !box->pmu->cpus || !cpulist_parse(&own, box->pmu->cpus))
            continue;
        for (size_t i = 0; i < COUNT_OF(all.bits); i++)
            all.bits[i] |= own.bits[i];
        if (!cpu->is_amd)
            break;
    }
    for (int at = -1; (at = cpulist_next(&all, at)) >= 0;)
        buffer_printf(&text, text.length ? ",%d" : "%d", at);
    uncore->device.cpus = arena_strdup(&uncore->arena, text.length ? buffer_text(&text) : "0");
    uncore->arena.failed |= text.failed;
    buffer_free(&text);
    return uncore->arena.failed ? fail_memory(error) : 0;
}

int uncore_init(struct uncore *uncore, const struct pmux_host *host, const struct cpu *cpu,
                bool is_present, struct pmux_error *error)
{
    uncore->host = host;
    uncore->is_present = is_present;
    uncore->device = (struct pmux_device){.size = sizeof uncore->device,
                                          .flags = PMUX_DEVICE_MULTIPLEXES,
                                          .name = "uncore",
                                          .description = "Caches, memory controllers and links"};
    uncore->model = (struct pmux_device){
        .size = sizeof uncore->model, .kind = PMUX_DEVICE_CPU, .name = "uncore", .id = cpu->id};
    if (!is_present)
        return 0;
    if (perf_pmu_list(host, add_box, uncore) == -ENOMEM)
        return fail_memory(error);
    return find_cpus(uncore, cpu, error);
}

void uncore_free(struct uncore *uncore)
{
    FOR_EACH (box, uncore->boxes)
        perf_pmu_free(box->pmu);
    free(uncore->boxes.items);
    free(uncore->counters.items);
    map_free(&uncore->names);
    map_free(&uncore->kinds);
    arena_free(&uncore->arena);
}
