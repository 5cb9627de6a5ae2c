/* perf_event's sets, except that a doubtful event has no value until it has counted something. */
#include "backends/arm64/internal.h"

#include "lib/perf_event/set.h"

#include <stdlib.h>

struct doubt {
    uint32_t index;
    uint64_t *has_counted; /* shared by all the sets of the counter */
};

struct set {
    void *inner;
    uint32_t doubt_count;
    struct doubt doubts[];
};

int set_create(void *self, const struct pmux_group *group, const struct pmux_target *target,
               void **out, struct pmux_error *error)
{
    struct set *set = calloc(1, sizeof *set + group->counter_count * sizeof *set->doubts);
    int rc = set ? perf_set_create(self, group, target, &set->inner, error) : -ENOMEM;

    if (rc < 0) {
        rc = set ? rc : fail_memory(error);
        free(set);
        return rc;
    }
    for (uint32_t i = 0; i < group->counter_count; i++) {
        uint64_t *data = ((struct perf_counter *)group->counters[i])->backend_data;

        if (data[DATA_SUPPORT] == SUPPORT_DOUBTFUL)
            set->doubts[set->doubt_count++] = (struct doubt){i, &data[DATA_HAS_COUNTED]};
    }
    *out = set;
    return 0;
}

static __attribute__((noinline)) int read_with_doubts(const struct set *set,
                                                      struct pmux_reading *readings, size_t stride,
                                                      struct pmux_error *error)
{
    int rc = perf_set_read(set->inner, readings, stride, error);

    for (uint32_t i = 0; i < set->doubt_count && rc == 0; i++) {
        const struct doubt *doubt = &set->doubts[i];
        struct pmux_reading *reading = PMUX_AT(struct pmux_reading, readings, stride, doubt->index);

        if (reading->status == PMUX_UNAVAILABLE ||
            __atomic_load_n(doubt->has_counted, __ATOMIC_RELAXED))
            continue;
        if (reading->value.u64) {
            __atomic_store_n(doubt->has_counted, 1, __ATOMIC_RELAXED);
        } else if (reading->running_ns) {
            reading->status = PMUX_UNAVAILABLE;
            reading->reason = "it read 0, as any code that the core lacks does, and neither sysfs "
                              "nor the core's table vouches for it";
        }
    }
    return rc;
}

int set_read(void *handle, struct pmux_reading *readings, size_t stride, struct pmux_error *error)
{
    const struct set *set = handle;

    return set->doubt_count ? read_with_doubts(set, readings, stride, error)
                            : perf_set_read(set->inner, readings, stride, error);
}

int set_start(void *set, struct pmux_error *error)
{
    return perf_set_start(((struct set *)set)->inner, error);
}

int set_stop(void *set, struct pmux_error *error)
{
    return perf_set_stop(((struct set *)set)->inner, error);
}

void set_destroy(void *set)
{
    if (set)
        perf_set_destroy(((struct set *)set)->inner);
    free(set);
}
