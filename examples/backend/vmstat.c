/* A whole backend: the kernel's memory counters in /proc/vmstat, for the machine. */
#define _POSIX_C_SOURCE 200809L
#include <pmux/backend.h>

#include <ctype.h>
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COUNTER_LIMIT = 512, NAME_SIZE = 64, FILE_SIZE = 32768 };

struct vmstat {
    const struct pmux_host *host;
    size_t count;
    char names[COUNTER_LIMIT][NAME_SIZE];
    struct pmux_counter counters[COUNTER_LIMIT];
};

struct set {
    const struct vmstat *vmstat;
    bool running;
    uint32_t count;
    struct {
        size_t line;
        uint64_t last, total;
    } members[];
};

static const struct pmux_device device = {.size = sizeof device, .name = "vm"};

static int fail(struct pmux_error *error, int code, const char *what)
{
    snprintf(error->message, sizeof error->message, "%s: %s", what, strerror(-code));
    return code;
}

/* Gives the number of lines. Through the host, a recorded machine can stand in for this one. */
static int scan(const struct pmux_host *host, char (*names)[NAME_SIZE], uint64_t *values,
                struct pmux_error *error)
{
    char text[FILE_SIZE], *rest = NULL;
    int count = 0, rc = host->read_file(host, "/proc/vmstat", text, sizeof text);

    if (rc < 0)
        return fail(error, rc, "/proc/vmstat");
    for (char *line = strtok_r(text, "\n", &rest); line && count < COUNTER_LIMIT;
         line = strtok_r(NULL, "\n", &rest), count++) {
        size_t length = strcspn(line, " ");

        if (names)
            snprintf(names[count], NAME_SIZE, "%.*s", (int)length, line);
        values[count] = strtoull(line + length, NULL, 10);
    }
    return count;
}

static int open_vmstat(const struct pmux_host *host, const struct pmux_open_request *request,
                       void **self, struct pmux_error *error)
{
    struct vmstat *vmstat = calloc(1, sizeof *vmstat);
    uint64_t values[COUNTER_LIMIT];
    int count = vmstat ? scan(host, vmstat->names, values, error) : fail(error, -ENOMEM, "vmstat");

    (void)request;
    if (count < 0) {
        free(vmstat);
        return count;
    }
    vmstat->host = host;
    for (vmstat->count = 0; vmstat->count < (size_t)count; vmstat->count++) {
        const char *name = vmstat->names[vmstat->count];
        bool is_level = strncmp(name, "nr_", 3) == 0 || strcmp(name, "workingset_nodes") == 0;

        vmstat->counters[vmstat->count] =
            (struct pmux_counter){.size = sizeof(struct pmux_counter),
                                  .name = name,
                                  .kind = is_level ? PMUX_KIND_GAUGE : PMUX_KIND_CUMULATIVE,
                                  .scope = PMUX_SCOPE_DEVICE};
    }
    *self = vmstat;
    return 0;
}

static const struct pmux_device *get_device(void *self, size_t index)
{
    (void)self;
    return index == 0 ? &device : NULL;
}

static int list(void *self, const struct pmux_device *on, pmux_counter_visitor *visit,
                void *context)
{
    const struct vmstat *vmstat = self;
    int rc = 0;

    (void)on;
    for (size_t i = 0; i < vmstat->count && rc == 0; i++)
        rc = visit(context, &vmstat->counters[i]);
    return rc;
}

static int fold(char letter)
{
    return letter == '-' || letter == ' ' ? '_' : tolower((unsigned char)letter);
}

static int describe(void *self, const struct pmux_device *on, const char *name,
                    const struct pmux_counter **counter, struct pmux_error *error)
{
    const struct vmstat *vmstat = self;

    (void)on, (void)error;
    for (size_t i = 0; i < vmstat->count; i++) {
        const char *ours = vmstat->names[i], *theirs = name;

        while (*ours && fold(*ours) == fold(*theirs))
            ours++, theirs++;
        if (!*ours && !*theirs) {
            *counter = &vmstat->counters[i];
            return 0;
        }
    }
    return -ENOENT;
}

static int create(void *self, const struct pmux_group *group, const struct pmux_target *target,
                  void **out, struct pmux_error *error)
{
    struct set *set = calloc(1, sizeof *set + group->counter_count * sizeof set->members[0]);

    (void)target;
    if (!set)
        return fail(error, -ENOMEM, "vmstat");
    *set = (struct set){.vmstat = self, .count = group->counter_count};
    for (uint32_t i = 0; i < set->count; i++)
        set->members[i].line = (size_t)(group->counters[i] - set->vmstat->counters);
    *out = set;
    return 0;
}

/* Adds what has happened since the last look, if the set was running. */
static int update(struct set *set, bool run_on, struct pmux_error *error)
{
    uint64_t values[COUNTER_LIMIT];
    int count = scan(set->vmstat->host, NULL, values, error);

    if (count != (int)set->vmstat->count)
        return count < 0 ? count : fail(error, -EIO, "/proc/vmstat has changed");
    for (uint32_t i = 0; i < set->count; i++) {
        if (set->running)
            set->members[i].total += values[set->members[i].line] - set->members[i].last;
        set->members[i].last = values[set->members[i].line];
    }
    set->running = run_on;
    return 0;
}

static int start(void *set, struct pmux_error *error)
{
    return update(set, true, error);
}

static int stop(void *set, struct pmux_error *error)
{
    return update(set, false, error);
}

static int read_set(void *self, struct pmux_reading *readings, size_t stride,
                    struct pmux_error *error)
{
    struct set *set = self;
    int rc = update(set, set->running, error);

    for (uint32_t i = 0; i < set->count && rc == 0; i++) {
        bool is_level = set->vmstat->counters[set->members[i].line].kind == PMUX_KIND_GAUGE;

        *PMUX_AT(struct pmux_reading, readings, stride, i) = (struct pmux_reading){
            .value.u64 = is_level ? set->members[i].last : set->members[i].total,
            .status = PMUX_MEASURED};
    }
    return rc;
}

const struct pmux_backend *pmux_backend_entry(const struct pmux_host *host)
{
    static const struct pmux_backend backend = {.size = sizeof backend,
                                                .abi_major = PMUX_ABI_MAJOR,
                                                .name = "vmstat",
                                                .description = "The kernel's memory counters",
                                                .open = open_vmstat,
                                                .close = free,
                                                .device = get_device,
                                                .list = list,
                                                .describe = describe,
                                                .create = create,
                                                .start = start,
                                                .read = read_set,
                                                .stop = stop,
                                                .destroy = free};

    (void)host;
    return &backend;
}
