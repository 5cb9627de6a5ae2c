/* An event's fields by name, before any PMU has given them their bits. */
#ifndef BACKENDS_X86_TERMS_H
#define BACKENDS_X86_TERMS_H

#include "lib/perf_event/pmu.h"

enum { TERM_LIMIT = 24 };

struct term {
    char name[32];
    uint64_t value;
};

struct terms {
    struct term items[TERM_LIMIT];
    size_t count;
    char modifiers[32]; /* perf's letters */
    bool one_unit;
};

uint64_t terms_get(const struct terms *terms, const char *name);

/* Each of these replaces a term of the same name. */
int terms_set(struct terms *terms, const char *name, uint64_t value, struct pmux_error *error);

/* "event=0x3c,umask=1,edge" */
int terms_parse(struct terms *terms, const char *text, struct pmux_error *error);

/* Intel's suffixes and perf's modifiers: ":c1:e1:USER". */
int terms_parse_suffixes(struct terms *terms, const char *text, bool is_uncore,
                         struct pmux_error *error);

int terms_apply(const struct terms *terms, struct perf_pmu *pmu, struct perf_event_attr *attr,
                struct pmux_error *error);

/* As perf's event string, in one order and without the terms that are 0. */
void terms_print(struct buffer *out, const char *pmu, const struct terms *terms);

/* NULL if `event` is, or lacks the attribute. */
const char *event_attribute(const struct pmux_event *event, const char *key);

/* The event's description with its errata, and whether its samples are precise. */
const char *event_description(struct arena *arena, const struct pmux_event *event);

/* An attribute such as "0-3" as a mask of general counters; 0 for anything else. */
uint64_t event_counters(const struct pmux_event *event, const char *key);

#endif
