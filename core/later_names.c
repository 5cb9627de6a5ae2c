#include "core/later_names.h"

#include "lib/support/array.h"
#include "lib/support/name.h"

static const char *const later_host_names[] = {
    "on_cpu_time",    "off_cpu_time",         "starved_time",   "throttled_time",
    "crowded_time",   "sleep_wait_time",      "disk_wait_time", "socket_wait_time",
    "pipe_wait_time", "lock_contention_time", "lock_wait_time", "accelerator_wait_time",
    "other_wait_time"};

bool is_later_host_name(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(later_host_names); i++)
        if (name_equal(later_host_names[i], name))
            return true;
    return false;
}
