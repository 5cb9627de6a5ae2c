/* What the threads of a program share: its settings, session, plan and store. All of it is under
 * the library's lock (see calls.h), but for `state` and what is fixed once it is STATE_COUNTING. */
#ifndef CORE_REGIONS_LIBRARY_PROCESS_H
#define CORE_REGIONS_LIBRARY_PROCESS_H

#include "core/plan.h"
#include "core/regions/library/settings.h"
#include "core/regions/store.h"
#include "lib/support/descriptor.h"
#include "lib/support/window.h"

#include <sys/types.h>

enum state {
    STATE_UNDECIDED, /* the environment is read again at the first region */
    STATE_OFF,
    STATE_WANTED,
    STATE_COUNTING,
    STATE_FAILED
};

struct process {
    _Atomic enum state state;
    int failure;
    struct pmux_error failure_text;

    struct settings settings;
    const char *folder; /* where it was when counting began */
    bool is_under_stat;
    bool wants_spans;
    window_edge_listener *tell_window; /* or NULL */
    unsigned pass;
    pid_t owner; /* made the store, and reports it: `pmux stat`, or one of the program's own */
    struct shared_memory memory;
    struct store store;
    /* The standard error when it got its store, and when counting began. */
    struct file_identity early_stderr, later_stderr;

    struct session *session;
    struct plan plan;
    /* This pass's groups. Those that follow a thread come first, then those of the machine. */
    ARRAY_OF(const struct plan_group *) groups;
    size_t thread_group_count;
    ARRAY_OF(const struct pmux_counter *) columns; /* for each of their readings */
    store_ref layout;

    struct map names; /* a handle is the address of its name here */
    struct map texts; /* paths and names in the store */
    ARRAY_OF(store_ref) text_refs;
    struct map notes;
    size_t session_notes; /* how many are in the store */
};

extern struct process process;

/* When the library is loaded: gets the store that the environment asks for, before the program can
 * fork, or change its root, its user or its environment. */
void process_reach_store(struct pmux_error *error);

/* Makes the store of a program that runs alone, so that children forked from now on share it. */
int process_make_store(struct pmux_error *error);

/* Leaves the state STATE_OFF, STATE_COUNTING or STATE_FAILED. */
int process_start(struct pmux_error *error);

/* The text's place in the store, or 0. *copy, if asked for, lives as long as the process. */
store_ref process_store_text(const char *text, const char **copy);

/* Adds a note to the report, once. */
void process_note(enum pmux_level level, const char *text);
void process_keep_session_notes(void);

bool process_is_silent(void);

/* False once the program has closed it, or has opened a file of its own under that number. */
bool process_has_stderr(void);

/* stderr, or a stream beside it if the program has made that one of wide characters. */
FILE *process_open_stderr(void);
void process_close_stderr(FILE *stream);

/* For a failure that would leave a user who asked for a report without one, and without a word. */
void process_complain(const char *what, const struct pmux_error *error);

#endif
