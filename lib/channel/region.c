/* Finds libpmux in the command, which may load it at any time, or never. */
#include "lib/channel/writer.h"

#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>

typedef const char *region_getter(void);

static region_getter *_Atomic found;

bool channel_has_regions(void)
{
    return found;
}

static int count_loads(struct dl_phdr_info *object, size_t size, void *loads)
{
    (void)size;
    *(unsigned long long *)loads = object->dlpi_adds;
    return 1;
}

const char *channel_current_region(void)
{
    static _Thread_local unsigned long long searched_at;
    region_getter *getter = found;
    unsigned long long loads = 0;

    if (getter)
        return getter();

    /* A search that fails is slow, so it is repeated only after another library has come. */
    dl_iterate_phdr(count_loads, &loads);
    if (loads == searched_at)
        return NULL;
    searched_at = loads;
    getter = (region_getter *)dlsym(RTLD_DEFAULT, "pmux_current_region");
    if (!getter) {
        dlerror(); /* or the program would find this failure as its own */
        return NULL;
    }
    found = getter;
    return getter();
}
