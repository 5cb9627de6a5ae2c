/* perf's event syntax, and the names that the kernel's interface defines. */
#ifndef LIB_PERF_EVENT_SYNTAX_H
#define LIB_PERF_EVENT_SYNTAX_H

#include "lib/support/error.h"
#include "lib/support/name.h"

#include <linux/perf_event.h>

/* NAME[:MODIFIERS] or PMU/TERMS/[MODIFIERS]. Absent parts are empty. */
struct perf_syntax {
    char pmu[128];
    char body[NAME_LIMIT + 1]; /* the name, which may hold colons, or the terms */
    char modifiers[16];
};

/* False if the text cannot be an event. */
bool perf_syntax_split(struct perf_syntax *syntax, const char *text);

/* Applies the letters u k h G H I p P D e, and accepts S W b. */
void perf_modifiers_apply(struct perf_event_attr *attr, const char *modifiers);

/* The one spelling of what `attr` leaves out: "u", "k", or "" for nothing. */
void perf_modifiers_print(char text[8], const struct perf_event_attr *attr);

struct perf_generic {
    const char *name, *alias;
    uint32_t type; /* PERF_TYPE_HARDWARE, PERF_TYPE_HW_CACHE or PERF_TYPE_SOFTWARE */
    uint64_t config;
    const char *description;
};

/* Every generic event in turn; NULL past the last. */
const struct perf_generic *perf_generic_at(size_t index);
const struct perf_generic *perf_generic_find(const char *name);

/* "r1a8" or "r0x1a8". */
bool perf_raw_parse(const char *name, uint64_t *config);

/* "mem:ADDRESS[/LENGTH][:rwx]". -ENOENT if it does not start with "mem:". */
int perf_breakpoint_parse(const char *name, struct perf_event_attr *attr, struct pmux_error *error);

#define PERF_TRACEFS_MOUNT_FIX "sudo mount -t tracefs nodev /sys/kernel/tracing"
#define PERF_TRACEFS_OPEN_FIX "sudo mount -o remount,mode=750,gid=$(id -g) /sys/kernel/tracing"

/* The folder of tracefs's events; else NULL, and *cause is -EACCES or -ENOENT (not mounted). */
const char *perf_tracepoint_folder(const struct pmux_host *host, int *cause);

/* The id of "subsystem:name". -ENOENT: no such tracepoint. -EACCES or -ENODEV: tracefs cannot be
 * read, and `error` has the fix. */
int perf_tracepoint_id(const struct pmux_host *host, const char *name, uint64_t *id,
                       struct pmux_error *error);

#endif
