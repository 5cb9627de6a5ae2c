/* A backend with a CPU whose counter `in_NAME` advances in the regions of the workload NAME, and
 * whose counter `reads` advances everywhere. YAML can then give any cause any effect. */
#include "lib/support/error.h"

#include <pmux/backend.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct pmux_device cpu = {
    .size = sizeof cpu, .kind = PMUX_DEVICE_CPU, .name = "cpu", .id = "witness"};

#define COUNTER(text)                                                                              \
    {                                                                                              \
        .size = sizeof(struct pmux_counter), .name = (text), .encoding = (text)                    \
    }
static const struct pmux_counter counters[] = {COUNTER("reads"), COUNTER("in_guess"),
                                               COUNTER("in_chase"), COUNTER("in_divide"),
                                               COUNTER("in_sprawl")};
enum { COUNTER_COUNT = sizeof counters / sizeof *counters };

struct set {
    uint64_t reads, steps[COUNTER_COUNT];
    uint32_t count;
};

static int open_witness(const struct pmux_host *host, const struct pmux_open_request *request,
                        void **self, struct pmux_error *error)
{
    (void)host, (void)request, (void)error;
    *self = NULL;
    return 0;
}

static const struct pmux_device *device_at(void *self, size_t index)
{
    (void)self;
    return index ? NULL : &cpu;
}

static int list(void *self, const struct pmux_device *device, pmux_counter_visitor *visit,
                void *context)
{
    int rc = 0;

    (void)self, (void)device;
    for (size_t i = 0; i < COUNTER_COUNT && rc == 0; i++)
        rc = visit(context, &counters[i]);
    return rc;
}

static int describe(void *self, const struct pmux_device *device, const char *name,
                    const struct pmux_counter **counter, struct pmux_error *error)
{
    (void)self, (void)device, (void)error;
    for (*counter = counters; *counter < counters + COUNTER_COUNT; ++*counter)
        if (strcmp(name, (*counter)->name) == 0)
            return 0;
    return -ENOENT;
}

static int create(void *self, const struct pmux_group *group, const struct pmux_target *target,
                  void **out, struct pmux_error *error)
{
    FILE *file = fopen("/proc/self/cmdline", "re");
    struct set *set = *out = calloc(1, sizeof *set);
    char words[4096] = "";

    (void)self, (void)target, (void)error;
    if (!file || !set || group->counter_count > COUNTER_COUNT ||
        !fread(words, 1, sizeof words - 2, file))
        abort();
    fclose(file);
    for (; set->count < group->counter_count; set->count++) {
        const struct pmux_counter *counter = group->counters[set->count];

        set->steps[set->count] =
            counter == counters || strcmp(counter->name + strlen("in_"), strchr(words, 0) + 1) == 0;
    }
    return 0;
}

static int start_or_stop(void *set, struct pmux_error *error)
{
    (void)set, (void)error;
    return 0;
}

static int read_set(void *handle, struct pmux_reading *readings, size_t stride,
                    struct pmux_error *error)
{
    struct set *set = handle;

    (void)error;
    set->reads++;
    for (uint32_t i = 0; i < set->count; i++)
        *PMUX_AT(struct pmux_reading, readings, stride, i) =
            (struct pmux_reading){.value.u64 = set->reads * set->steps[i], .status = PMUX_MEASURED};
    return 0;
}

const struct pmux_backend *pmux_backend_entry(const struct pmux_host *host)
{
    static const struct pmux_backend backend = {.size = sizeof backend,
                                                .abi_major = PMUX_ABI_MAJOR,
                                                .name = "witness",
                                                .open = open_witness,
                                                .close = free,
                                                .device = device_at,
                                                .list = list,
                                                .describe = describe,
                                                .create = create,
                                                .start = start_or_stop,
                                                .read = read_set,
                                                .stop = start_or_stop,
                                                .destroy = free};

    (void)host;
    return &backend;
}
