/* A backend built with ABI 1's frozen header. Its counter `ticks` gives 42 for each time that it is
 * started. MOCK_FLAW names the one rule that it breaks. */
#include <pmux/backend.h>

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int has_flaw(const char *name)
{
    const char *flaw = getenv("MOCK_FLAW");

    return flaw && strcmp(flaw, name) == 0;
}

static const struct pmux_device device = {.size = sizeof device, .name = "mock0"};
static const struct pmux_counter counters[] = {
    {.size = sizeof *counters, .name = "ticks"},
    {.size = sizeof *counters, .name = "lanes", .instances = 4, .shape = "lane=4"}};

struct set {
    uint32_t count;
    uint64_t starts, reads;
    const struct pmux_counter *counters[2];
};

static int open_mock(const struct pmux_host *host, const struct pmux_open_request *request,
                     void **self, struct pmux_error *error)
{
    (void)host, (void)request;
    *self = NULL;
    if (has_flaw("prints"))
        puts("hello");
    if (has_flaw("absent"))
        snprintf(error->message, sizeof error->message, "no mock is plugged in");
    return has_flaw("absent") || has_flaw("silent") ? -ENODEV : 0;
}

static const struct pmux_device *get_device(void *self, size_t index)
{
    (void)self;
    return index < (has_flaw("twins") ? 2u : 1u) ? &device : NULL;
}

static int list(void *self, const struct pmux_device *on, pmux_counter_visitor *visit,
                void *context)
{
    struct pmux_counter second = counters[1];
    int rc = visit(context, &counters[0]);

    (void)self, (void)on;
    second.instances += has_flaw("shape");
    return rc && !has_flaw("goes_on") ? rc : visit(context, &second);
}

static int describe(void *self, const struct pmux_device *on, const char *name,
                    const struct pmux_counter **counter, struct pmux_error *error)
{
    (void)self, (void)on, (void)error;
    if (has_flaw("crashes"))
        raise(SIGKILL);
    if (has_flaw("exits"))
        _Exit(0);
    if (getenv("MOCK_ALIAS") && strcasecmp(name, getenv("MOCK_ALIAS")) == 0) {
        static struct pmux_counter alias = {.size = sizeof alias};

        alias.name = getenv("MOCK_ALIAS");
        *counter = &alias;
        return 0;
    }
    for (*counter = counters; *counter < counters + 2; ++*counter)
        if ((has_flaw("case") ? strcmp : strcasecmp)(name, (*counter)->name) == 0)
            return 0;
    return has_flaw("errno") ? -EINVAL : -ENOENT;
}

static int create(void *self, const struct pmux_group *group, const struct pmux_target *target,
                  void **out, struct pmux_error *error)
{
    struct set *set = *out = calloc(1, sizeof *set);

    (void)self, (void)target, (void)error;
    for (; set && set->count < group->counter_count; set->count++)
        set->counters[set->count] = group->counters[set->count];
    return set ? 0 : -ENOMEM;
}

static int start(void *set, struct pmux_error *error)
{
    (void)error;
    ((struct set *)set)->starts++;
    return 0;
}

static int stop(void *set, struct pmux_error *error)
{
    (void)set, (void)error;
    return 0;
}

static int read_set(void *self, struct pmux_reading *readings, size_t stride,
                    struct pmux_error *error)
{
    struct set *set = self;
    size_t next = 0;

    if (has_flaw("read_fails")) {
        snprintf(error->message, sizeof error->message, "the mock fell out");
        return -EIO;
    }
    set->reads++;
    for (uint32_t i = 0; i < set->count; i++) {
        for (uint32_t lane = 0; lane == 0 || lane < set->counters[i]->instances; lane++) {
            struct pmux_reading reading = {.value.u64 = 42 * set->starts * (lane + 1),
                                           .status = PMUX_MEASURED};

            reading.value.u64 += has_flaw("never_stops") ? set->reads : 0;
            reading.value.u64 += has_flaw("backwards") ? 1000 - set->reads : 0;
            reading.running_ns = has_flaw("overtime");
            if (has_flaw("no_reason"))
                reading.status = PMUX_UNAVAILABLE;
            if (!has_flaw("blank"))
                *PMUX_AT(struct pmux_reading, readings,
                         has_flaw("stride") ? sizeof reading : stride, next++) = reading;
        }
    }
    return 0;
}

static const void *any_extension(const char *id)
{
    (void)id;
    return &device;
}

const struct pmux_backend *pmux_backend_entry(const struct pmux_host *host)
{
    static struct {
        struct pmux_backend calls;
        char of_a_later_release[64];
    } table;

    (void)host;
    memset(&table, 0xee, sizeof table);
    table.calls = (struct pmux_backend){
        sizeof table.calls, PMUX_ABI_MAJOR, "mock", "A mock", open_mock, free, get_device, list,
        describe,           create,         start,  read_set, stop,      free, NULL};
    table.calls.abi_major += has_flaw("too_new");
    if (has_flaw("longer"))
        table.calls.size = sizeof table;
    if (has_flaw("shorter")) {
        table.calls.size = offsetof(struct pmux_backend, extension);
        memset(&table.calls.extension, 0xee, sizeof table.calls.extension);
    }
    if (has_flaw("too_short"))
        table.calls.size = offsetof(struct pmux_backend, read);
    if (has_flaw("any_extension"))
        table.calls.extension = any_extension;
    return has_flaw("no_table") ? NULL : &table.calls;
}
