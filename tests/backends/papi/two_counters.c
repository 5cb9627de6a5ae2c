/* Preloaded: makes libpapi refuse a third event in a set, as on a CPU with two counters. */
#include <dlfcn.h>
#include <papi.h>

__attribute__((visibility("default"))) int PAPI_add_named_event(int eventset, const char *name)
{
    __typeof__(PAPI_add_named_event) *add = dlsym(RTLD_NEXT, "PAPI_add_named_event");

    return PAPI_num_events(eventset) >= 2 ? PAPI_ECNFLCT : add(eventset, name);
}
