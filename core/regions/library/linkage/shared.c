/* libpmux.so lies in its installation, and is never unloaded. */
#include "core/regions/library/linkage.h"

const bool linkage_can_be_unloaded = false;

int linkage_find_installation(pid_t stat, struct pmux_error *error)
{
    (void)stat, (void)error;
    return 0;
}
