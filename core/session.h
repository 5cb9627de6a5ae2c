/* One request with all that serves it: definitions, backends, the host table and the notes.
 *
 * Throughout the core, -EINVAL means that the user's words or YAML are at fault. */
#ifndef CORE_SESSION_H
#define CORE_SESSION_H

#include "core/catalog/catalog.h"
#include "core/defaults.h"
#include "core/loader.h"
#include "core/machine.h"
#include "core/notes.h"
#include "core/request.h"

struct backend {
    const char *name;
    const struct session *session;
    struct pmux_backend calls;
    void *self;
    const char *failure;   /* why it is not open */
    const char *cpu, *gpu; /* the models that it was opened for */
    bool is_addition;      /* it does not count the host, so the defaults run beside it */
    struct pmux_fit_extension fit;
    struct pmux_record_extension trace, sample, wait;
    struct pmux_discover_extension discovery; /* zeroed once it has been called */
    bool is_deferred;                         /* the run was planned without its devices */
};

/* A device as one backend offers it. Several backends can share a name, as they do "". */
struct provider {
    struct backend *backend;
    const struct pmux_device *handle; /* the backend's own, to pass back to it */
    struct pmux_device device;
};

struct memory_lender {
    void *(*find)(void *context, const char *name, size_t size);
    void *context;
};

struct session {
    struct request request; /* with what the configurations add */
    struct pmux_host host;
    struct notes notes;
    struct catalog *catalog;
    struct machine machine; /* read by session_open_backends */
    enum pmux_target_kind target_kind;
    ARRAY_OF(struct backend *) backends;
    ARRAY_OF(struct provider *) providers;
    struct modules modules;
    const char *configs; /* the folder of built-in YAML */
    struct defaults defaults;
    /* If set, slow devices are found only once the command uses them, and declared to it. */
    struct analysis *takes_late_devices;
    struct memory_lender shared_memory; /* if set, it serves the host's call of that name */
    struct arena memory;
    bool backend_missing; /* one that was asked for is not open, so its names are unknown */
    bool for_reports;     /* backends only name the counters of captures */
    bool muted;           /* backends' notes are dropped */
};

/* Reads the request's configurations. The request's strings must outlive the session. */
int session_open(const struct request *request, struct session **session, struct pmux_error *error);
void session_close(struct session *session);

/* Adds the built-in YAML of a folder under configs, and the YAML beside a backend's `library`. */
int session_add_definitions(struct session *session, const char *folder, const char *library,
                            struct pmux_error *error);

/* ---- backends.c ---- */

/* Opens the backends that the request selects, for counting. One that fails is named in a note,
 * and only if none is left is that an error. */
int session_open_backends(struct session *session, enum pmux_target_kind target_kind,
                          struct pmux_error *error);

/* Adds the devices of a backend that has put off finding them. */
int session_discover(struct session *session, struct backend *backend, struct pmux_error *error);

/* For reports: opens what knows the names of this device, present or not. -ENODEV, with no
 * message: nothing does. */
int session_open_model(struct session *session, const struct pmux_device *device,
                       struct pmux_error *error);

/* 0, -ENOENT, or a failure. *counter is a copy with its defaults filled in; *handle is the
 * backend's own. */
int session_describe(const struct provider *provider, const char *name,
                     const struct pmux_counter **handle, struct pmux_counter *counter,
                     struct pmux_error *error);

/* Visits the provider's constants, if it has any. */
int session_constants(const struct provider *provider, pmux_constant_visitor *visit, void *context);

#endif
