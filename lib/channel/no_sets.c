#include "lib/channel/inject.h"

#include "lib/support/error.h"

int no_sets_switch(void *set, struct pmux_error *error)
{
    (void)set;
    return fail(error, -ENOTSUP, "this device is counted for each dispatch, and has no sets");
}

int no_sets_create(void *self, const struct pmux_group *group, const struct pmux_target *target,
                   void **set, struct pmux_error *error)
{
    (void)self, (void)group, (void)target;
    return no_sets_switch(set, error);
}

int no_sets_read(void *set, struct pmux_reading *readings, size_t stride, struct pmux_error *error)
{
    (void)readings, (void)stride;
    return no_sets_switch(set, error);
}

void no_sets_destroy(void *set)
{
    (void)set;
}
