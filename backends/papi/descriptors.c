/* In a program with regions, libpapi's perf events lie among the program's own descriptors, and
 * cannot be moved. So they are noted, and libpapi is kept from them once the program closes one. */
#include "backends/papi/internal.h"

#include "lib/support/guest.h"

#include <fcntl.h>

void descriptors_expect(struct descriptors *descriptors)
{
    int number = 0;

    for (size_t i = 0; i < COUNT_OF(descriptors->events); i++, number++) {
        while (fcntl(number, F_GETFD) >= 0)
            number++;
        descriptors->events[i].number = number;
    }
}

void descriptors_note(struct descriptors *descriptors)
{
    for (size_t i = 0; i < COUNT_OF(descriptors->events); i++) {
        int number = descriptors->events[i].number;
        uint64_t id = guest_event_id(number);

        if (id)
            descriptors->events[descriptors->count++] = (struct event_descriptor){number, id};
    }
}

bool descriptors_are_lost(const struct descriptors *descriptors, bool only_leader)
{
    size_t count = only_leader && descriptors->count ? 1 : descriptors->count;

    for (size_t i = 0; i < count; i++)
        if (guest_event_id(descriptors->events[i].number) != descriptors->events[i].id)
            return true;
    return false;
}
