/* Finds the core PMUs, and tells by MIDR what each one is. */
#include "backends/arm64/internal.h"

#include "lib/support/cpulist.h"
#include "lib/support/name.h"
#include "lib/support/number.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ID_SIZE = 64 };

#define MIDR_PART_MASK 0xff00fff0u /* implementer and part, without variant and revision */

/* Gets only what the architecture defines for every core. */
static const char unknown_id[] = "0x000f0000";

static const char pmuv3_format[] = "event=config:0-15 long=config1:0 rdpmc=config1:1 "
                                   "threshold_count=config1:2 threshold_compare=config1:3-4 "
                                   "threshold=config1:5-16";

static void print_id(char id[ID_SIZE], uint32_t midr)
{
    snprintf(id, ID_SIZE, "0x%08x", midr);
}

/* A whole MIDR, or implementer and part alone as Arm's databases write them (0x41d49). */
static bool parse_midr(const char *text, uint32_t *midr)
{
    uint64_t value;

    if (strncasecmp(text, "0x", 2) != 0 || !number_parse_u64(text, &value) || value > UINT32_MAX)
        return false;
    if (strlen(text) == strlen("0x41d49"))
        value = (value >> 12) << 24 | 0xf0000 | (value & 0xfff) << 4;
    *midr = (uint32_t)value;
    return (value & 0xf0000) == 0xf0000;
}

/* A name is an Arm core's if some YAML gives it this backend's table of events. */
static int identify_model(const struct pmux_host *host, const char *cpu, char id[ID_SIZE],
                          struct pmux_error *error)
{
    struct pmux_device device = {
        .size = sizeof device, .kind = PMUX_DEVICE_CPU, .name = "cpu", .id = cpu};
    uint32_t midr;

    if (parse_midr(cpu, &midr)) {
        print_id(id, midr);
        return 0;
    }
    if (strlen(cpu) >= ID_SIZE || !host->attribute(host, &device, "implemented"))
        return fail(error, -ENODEV, "'%s' is neither a MIDR, such as 0x410fd490, nor an Arm core",
                    cpu);
    memcpy(id, cpu, strlen(cpu) + 1);
    return 0;
}

static bool read_midr(const struct pmux_host *host, int cpu, uint32_t *midr)
{
    char path[128], text[32];

    snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu%d/regs/identification/midr_el1", cpu);
    return host->read_file(host, path, text, sizeof text) > 0 && parse_midr(text, midr);
}

/* An offline CPU shows no MIDR. Some device trees give unlike cores one PMU, and number each
 * type's CPUs together, so the two ends of the list tell. */
static bool identify_pmu(const struct perf_pmu *pmu, char id[ID_SIZE])
{
    struct cpulist cpus;
    uint32_t first, last;
    int low = -1, high = CPU_LIMIT - 1;

    if (!pmu->cpus || !cpulist_parse(&cpus, pmu->cpus))
        return false;
    do
        low = cpulist_next(&cpus, low);
    while (low >= 0 && !read_midr(pmu->host, low, &first));
    if (low < 0)
        return false;
    last = first;
    while (high > low && !(cpulist_has(&cpus, (unsigned)high) && read_midr(pmu->host, high, &last)))
        high--;
    print_id(id, first);
    if ((first ^ last) & MIDR_PART_MASK) {
        host_log(pmu->host, PMUX_LEVEL_INFO,
                 "%s serves unlike cores (0x%08x and 0x%08x), so only architectural events are "
                 "known; to measure one type, pin the program to it and give --cpu",
                 pmu->name, first, last);
        memcpy(id, unknown_id, sizeof unknown_id);
    }
    return true;
}

/* Takes over `pmu`, also on failure. */
static int add_core(const struct pmux_host *host, struct perf_pmu *pmu, const char *id,
                    core_array *cores, struct pmux_error *error)
{
    struct core *core = calloc(1, sizeof *core);

    if (!core || !ARRAY_PUSH(*cores, core)) {
        perf_pmu_free(pmu);
        free(core);
        return fail_memory(error);
    }
    core->is_pmuv3 = strncmp(pmu->name, "armv", 4) == 0;
    core->source.host = host;
    core->source.pmu = pmu;
    core->source.resolve = events_resolve;
    core->source.finish = events_finish;
    core->source.device = (struct pmux_device){
        .size = sizeof core->source.device,
        .kind = PMUX_DEVICE_CPU,
        .flags = PMUX_DEVICE_MULTIPLEXES,
        .name = pmu->name,
        .id = arena_strdup(&core->source.arena, id),
        .cpus = pmu->is_partial ? pmu->cpus : NULL,
    };
    return core->source.device.id ? 0 : fail_memory(error);
}

/* A lone PMU is called "cpu", as on other processors, whatever the firmware made its name. */
static void name_cores(const struct pmux_host *host, const core_array *cores)
{
    FOR_EACH (core, *cores) {
        struct pmux_device *device = &(*core)->source.device;
        const char *model;

        if (cores->count == 1)
            device->name = "cpu";
        model = host->attribute(host, device, "model");
        device->description = model ? model : "Arm core";
    }
}

struct search {
    const struct pmux_host *host;
    const char *id; /* that --cpu imposes */
    core_array *cores;
    struct pmux_error *error;
    int failure;
};

static int visit_pmu(void *context, const char *name)
{
    struct search *search = context;
    struct perf_pmu *pmu = NULL;
    char id[ID_SIZE];
    int rc = perf_pmu_load(search->host, name, &pmu, search->error);

    if (rc == 0 && pmu->is_core && identify_pmu(pmu, id))
        rc =
            add_core(search->host, pmu, search->id ? search->id : id, search->cores, search->error);
    else if (rc == 0)
        perf_pmu_free(pmu);
    return search->failure = rc == -ENOMEM ? rc : 0;
}

int cores_find(const struct pmux_host *host, const char *cpu, core_array *cores,
               struct pmux_error *error)
{
    char id[ID_SIZE];
    struct search search = {host, cpu ? id : NULL, cores, error, 0};
    int rc = cpu ? identify_model(host, cpu, id, error) : 0;

    if (rc < 0)
        return rc;
    if (perf_pmu_list(host, visit_pmu, &search) == -ENOMEM)
        return search.failure ? search.failure : fail_memory(error);
    if (!cores->count)
        return fail(error, -ENODEV,
                    "the kernel shows no Arm core PMU; a virtual machine needs its host to pass "
                    "one through (QEMU: -cpu host,pmu=on)");
    name_cores(host, cores);
    return 0;
}

int cores_model(const struct pmux_host *host, const char *cpu, core_array *cores,
                struct pmux_error *error)
{
    struct perf_pmu *pmu = NULL;
    char id[ID_SIZE];
    int rc = identify_model(host, cpu, id, error);

    if (rc == 0)
        rc = perf_pmu_from_text("armv8_pmuv3", pmuv3_format, NULL, &pmu, error);
    if (rc == 0)
        rc = add_core(host, pmu, id, cores, error);
    if (rc == 0)
        name_cores(host, cores);
    return rc;
}

void cores_free(core_array *cores)
{
    FOR_EACH (core, *cores) {
        perf_source_free(&(*core)->source);
        free((*core)->named.items);
        free(*core);
    }
    free(cores->items);
}
