#include "lib/support/cpulist.h"

#include <ctype.h>
#include <stdlib.h>

static bool scan_cpu(const char **text, unsigned long *cpu)
{
    char *end;

    if (!isdigit((unsigned char)**text))
        return false;
    *cpu = strtoul(*text, &end, 10);
    *text = end;
    return *cpu < CPU_LIMIT;
}

bool cpulist_parse(struct cpulist *list, const char *text)
{
    *list = (struct cpulist){0};
    while (*text) {
        unsigned long first, last;

        if (!scan_cpu(&text, &first))
            return false;
        last = first;
        if (*text == '-') {
            text++;
            if (!scan_cpu(&text, &last) || last < first)
                return false;
        }
        for (; first <= last; first++)
            list->bits[first / 64] |= UINT64_C(1) << first % 64;
        while (*text == ',' || isspace((unsigned char)*text))
            text++;
    }
    return true;
}

bool cpulist_has(const struct cpulist *list, unsigned cpu)
{
    return cpu < CPU_LIMIT && list->bits[cpu / 64] >> cpu % 64 & 1;
}

unsigned cpulist_count(const struct cpulist *list)
{
    unsigned count = 0;

    for (unsigned i = 0; i < CPU_LIMIT / 64; i++)
        count += (unsigned)__builtin_popcountll(list->bits[i]);
    return count;
}

int cpulist_next(const struct cpulist *list, int cpu)
{
    for (unsigned at = (unsigned)(cpu + 1); at < CPU_LIMIT; at = (at | 63) + 1) {
        uint64_t rest = list->bits[at / 64] >> at % 64;

        if (rest)
            return (int)at + __builtin_ctzll(rest);
    }
    return -1;
}
