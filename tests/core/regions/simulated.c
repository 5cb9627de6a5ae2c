/* A backend whose counters follow the pages that `marked` has faulted on the calling thread, each
 * in another way. Two counters fit together. */
#include <dlfcn.h>
#include <errno.h>
#include <pmux/backend.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PAGES, SHARED, STARVED, JOULES, LEVEL, PEAK, TRAFFIC, SLICES, FAILING, REFUSED, COUNT };

#define COUNTER(id, ...) [id] = {.size = sizeof(struct pmux_counter), __VA_ARGS__}

static const struct pmux_counter counters[COUNT] = {
    COUNTER(PAGES, .name = "pages"),
    COUNTER(SHARED, .name = "shared"),
    COUNTER(STARVED, .name = "starved"),
    COUNTER(JOULES, .name = "joules", .type = PMUX_TYPE_F64),
    COUNTER(LEVEL, .name = "level", .type = PMUX_TYPE_F64, .kind = PMUX_KIND_GAUGE),
    COUNTER(PEAK, .name = "peak", .kind = PMUX_KIND_PEAK),
    COUNTER(TRAFFIC, .name = "traffic", .scope = PMUX_SCOPE_SOCKET),
    COUNTER(SLICES, .name = "slices", .instances = 2, .shape = "slice=2"),
    COUNTER(FAILING, .name = "failing"),
    COUNTER(REFUSED, .name = "refused"),
};

static const struct pmux_device device = {.size = sizeof device,
                                          .kind = PMUX_DEVICE_CPU,
                                          .flags = PMUX_DEVICE_MULTIPLEXES,
                                          .name = "sim",
                                          .id = "Simulated-1",
                                          .cpus = "0-1"};

struct set {
    long (*pages)(void);
    size_t count;
    long ids[];
};

static int open_backend(const struct pmux_host *host, const struct pmux_open_request *request,
                        void **self, struct pmux_error *error)
{
    (void)host, (void)request, (void)error;
    *self = NULL;
    return 0;
}

static void close_backend(void *self)
{
    (void)self;
}

static const struct pmux_device *device_at(void *self, size_t index)
{
    (void)self;
    return index == 0 ? &device : NULL;
}

static int list(void *self, const struct pmux_device *of, pmux_counter_visitor *visit,
                void *context)
{
    int rc = 0;

    (void)self, (void)of;
    for (size_t i = 0; i < COUNT && rc == 0; i++)
        rc = visit(context, &counters[i]);
    return rc;
}

static int describe(void *self, const struct pmux_device *of, const char *name,
                    const struct pmux_counter **counter, struct pmux_error *error)
{
    (void)self, (void)of, (void)error;
    for (*counter = counters; *counter < counters + COUNT; ++*counter)
        if (strcasecmp((*counter)->name, name) == 0)
            return 0;
    return -ENOENT;
}

static int create(void *self, const struct pmux_group *group, const struct pmux_target *target,
                  void **out, struct pmux_error *error)
{
    struct set *set = calloc(1, sizeof *set + group->counter_count * sizeof *set->ids);

    (void)self, (void)target;
    if (!set || group->counters[0] == &counters[REFUSED]) {
        free(set);
        snprintf(error->message, sizeof error->message, "the simulated set is refused");
        return -EACCES;
    }
    set->pages = (long (*)(void))dlsym(RTLD_DEFAULT, "marked_pages");
    for (; set->count < group->counter_count; set->count++)
        set->ids[set->count] = group->counters[set->count] - counters;
    *out = set;
    return 0;
}

static int switch_set(void *set, struct pmux_error *error)
{
    (void)set, (void)error;
    return 0;
}

static struct pmux_reading reading_of(long id, uint64_t pages)
{
    struct pmux_reading reading = {.value.u64 = pages, .status = PMUX_MEASURED};

    if (id == SHARED || id == STARVED) {
        reading.enabled_ns = pages * 4;
        reading.running_ns = id == SHARED ? pages : 0;
        reading.value.u64 = reading.running_ns / 4;
    } else if (id == JOULES || id == LEVEL) {
        reading.value.f64 = (double)pages / 2;
    }
    return reading;
}

static int read_set(void *handle, struct pmux_reading *readings, size_t stride,
                    struct pmux_error *error)
{
    const struct set *set = handle;
    uint64_t pages = set->pages ? (uint64_t)set->pages() - 1 : 0; /* one is its rehearsal */
    size_t next = 0;

    for (size_t i = 0; i < set->count; i++) {
        if (set->ids[i] == FAILING && pages > 100) {
            snprintf(error->message, sizeof error->message, "the simulated read fails");
            errno = EIO;
            return -EIO;
        }
        *PMUX_AT(struct pmux_reading, readings, stride, next++) = reading_of(set->ids[i], pages);
        if (set->ids[i] == SLICES)
            *PMUX_AT(struct pmux_reading, readings, stride, next++) = reading_of(SLICES, pages * 3);
    }
    return 0;
}

static int fits(void *self, const struct pmux_group *group)
{
    (void)self;
    return group->counter_count <= 2;
}

static const void *extension(const char *id)
{
    static const struct pmux_fit_extension fit = {sizeof fit, fits};

    return strcmp(id, PMUX_EXTENSION_FIT) == 0 ? &fit : NULL;
}

const struct pmux_backend *pmux_backend_entry(const struct pmux_host *host)
{
    static const struct pmux_backend backend = {
        .size = sizeof backend,
        .abi_major = PMUX_ABI_MAJOR,
        .name = "simulated",
        .open = open_backend,
        .close = close_backend,
        .device = device_at,
        .list = list,
        .describe = describe,
        .create = create,
        .start = switch_set,
        .read = read_set,
        .stop = switch_set,
        .destroy = free,
        .extension = extension,
    };

    (void)host;
    return &backend;
}
