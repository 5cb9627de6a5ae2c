/* The checks of `pmux check-backend`. They run in order, in a child process. */
#ifndef CLI_CHECK_CONTRACT_H
#define CLI_CHECK_CONTRACT_H

#include "cli/cli.h"

/* Zeroed but for the first three members, it is ready for the first check. */
struct trial {
    struct session *session;
    const char *path;
    struct strings command; /* to trace and sample; it may be empty */
    struct pmux_backend calls;
    void *self;
    bool is_open, is_model;
    ARRAY_OF(const struct pmux_device *) devices;
    ARRAY_OF(struct listed) listed;
    struct arena memory;
};

struct listed {
    const struct pmux_device *device;
    const char *name;
    const struct pmux_counter *counter; /* once it is described */
};

enum { CHECK_PASSED, CHECK_SKIPPED };

struct check {
    const char *name;
    /* CHECK_PASSED; or CHECK_SKIPPED or a negative errno, with the cause in `detail`. */
    int (*run)(struct trial *trial, struct pmux_error *detail);
};

enum { CHECK_COUNT = 13 };
extern const struct check checks[CHECK_COUNT];

#define BREACH(...) fail(detail, -EPROTO, __VA_ARGS__)
#define SKIP(...) fail(detail, CHECK_SKIPPED, __VA_ARGS__)

/* sets.c */
int check_sets(struct trial *trial, struct pmux_error *detail);

/* recordings.c */
int check_trace(struct trial *trial, struct pmux_error *detail);
int check_sample(struct trial *trial, struct pmux_error *detail);
int check_wait(struct trial *trial, struct pmux_error *detail);

#endif
