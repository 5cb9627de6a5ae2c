/* A session made by hand, with no built-in YAML and one made-up backend. There is one for each
 * test.
 *
 * Each of its devices has the counters e0 to e99, "also_e0" (another name of e0) and "denied"
 * (which is unavailable), and counts `capacity` of them at once. */
#ifndef TESTS_CORE_SUPPORT_RIG_H
#define TESTS_CORE_SUPPORT_RIG_H

#include "core/plan/survey.h"
#include "tests/support/run.h"

#define RIG_CPU "Maker-6-55-7"
#define RIG_OF_CORE "e90"
#define RIG_OF_DISPATCH "e91"
#define RIG_REAL "e92"
#define RIG_DENIAL "the hypervisor hides it"

struct rig {
    struct session session;
    struct backend backend;
    struct provider providers[4];
    unsigned capacity;
    struct survey survey;
    struct plan plan;
    struct pmux_error error;
    char notes[4096];
};

extern struct rig rig;

/* Starts with one multiplexing CPU, "cpu", of four counters. */
void rig_open(void);
void rig_close(void);

struct pmux_device *rig_add_device(const char *name, enum pmux_device_kind kind, const char *id);

/* Writes the file, and makes it a root whose source is `source`. */
void rig_define(enum rank rank, const char *source, const char *yaml);

/* As rig_define, for what `pmux catalog add` writes. */
void rig_add_catalog(const char *source, const char *yaml);

void rig_ask(struct strings *list, const char *item);

/* Fills rig.survey for the session's request, with `metrics` as its -m unless that is NULL. */
int rig_survey(const char *metrics, enum selection_mode mode);

/* The names that a run selects, with a space between them and "@device" unless it is the host. */
const char *rig_selected(const char *metrics);

#endif
