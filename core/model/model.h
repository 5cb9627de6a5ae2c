/* Metrics compiled for the devices of a run. The planner and the analysis build the same model;
 * they differ in where its counters come from. Each owns its model, and makes a new one when its
 * devices, counters or definitions change. */
#ifndef CORE_MODEL_MODEL_H
#define CORE_MODEL_MODEL_H

#include "core/expr/parse.h"
#include "core/model/derived.h"
#include "core/model/hardware.h"
#include "core/session.h"

/* A counter on one device. */
struct input {
    uint32_t id; /* the source's own number, which OP_INPUT nodes carry */
    uint32_t instances;
    uint32_t flags; /* enum pmux_counter_flags */
    const char *unavailable;
    const void *owner; /* only one owner's devices are summed, lest a PMU count twice */
};

struct input_source {
    void *context;
    /* 0, -ENOENT or a failure. With `exact`, only by its name, and only if it is at hand. */
    int (*find)(void *context, size_t device, const char *name, bool exact, struct input *input,
                struct pmux_error *error);
    /* Optional: whether a name that `find` lacks means something to a backend. */
    bool (*is_known)(void *context, const char *name);
    void (*suggest)(void *context, struct suggestion *suggestion);
};

/* A metric on one device. */
struct instance {
    const struct metric *metric;
    size_t device;
    struct vector value;
    size_t anchor; /* the CPU or GPU of its first hardware input, else HOST_DEVICE */
    /* Set where a node cannot be computed here, and a worse source's formula is used. */
    const struct metric *stand_in;
    quality own_lack; /* why it cannot */
    unsigned depth;   /* of its formula, with those that it uses */
    bool compiling;
};

struct setting {
    const char *name;
    double value;
};

struct model {
    struct session *session;
    const struct request *request;
    const struct hardware *hardware;
    struct input_source source;
    struct reasons *reasons;
    bool planning; /* what is unavailable is folded away, so that it costs no counters */

    struct view **views; /* by device */
    struct graph graph;
    struct map instance_keys, counter_keys;
    ARRAY_OF(struct instance) instances;
    ARRAY_OF(struct resolved) counters;
    ARRAY_OF(struct setting) settings;
    struct node_list probed; /* what has() found, which must then be counted */
    struct expr_depth depth;
    bool located; /* the error has its file and line */
    struct arena memory;
};

struct resolved {
    struct vector value;
    size_t anchor;
    bool found;
};

/* Set the members above `views` first. */
int model_open(struct model *model, struct pmux_error *error);
void model_free(struct model *model);

/* Compiles the metric, once. */
int model_instance(struct model *model, const struct metric *metric, size_t device,
                   struct instance *instance, struct pmux_error *error);

/* The metric whose formula gives the value. */
static inline const struct metric *instance_definition(const struct instance *instance)
{
    return instance->stand_in ? instance->stand_in : instance->metric;
}

/* Why the instance can have no value, or 0 if it may have one. */
quality model_lack(const struct model *model, const struct instance *instance);

/* A catalog takes no result away. If `instance` is a catalog's and can have no value, this finds
 * the best metric that it outranks and that can. Else found->metric is NULL. */
int model_find_stand_in(struct model *model, const struct instance *instance,
                        struct found_metric *found, struct pmux_error *error);

/* Compiles a metric's threshold, which holds where the result is not 0. */
int model_threshold(struct model *model, const struct instance *instance,
                    const struct metric *parent, node_id *condition, struct pmux_error *error);

/* Whether mistakes in this file are errors, rather than reasons for being unavailable. */
bool model_is_strict(const struct model *model, const struct definitions *file);

/* ---- names.c ---- */

/* Offers every metric's name, and with `counters` every counter's and constant's. */
void model_suggest(struct model *model, bool counters, struct suggestion *suggestion);

/* The user's own metric or constant of this name, in any spelling, or NULL. The host's values are
 * reported beside every device's, so for the host any device's will do; *home is that device. */
const struct metric *model_users_metric(const struct model *model, size_t device, const char *name,
                                        size_t *home);

/* Whether this counter of pmux's own is BUILTIN_PREFIX NAME, since a user has taken its name. */
bool model_counter_yields(const struct model *model, size_t device, const char *name);

/* What a name in a formula of `file` means on a device. Where it is the name of `self`, a counter
 * is meant if there is one. */
int model_resolve(struct model *model, const struct metric *self, const struct definitions *file,
                  size_t device, const char *name, struct resolved *resolved,
                  struct pmux_error *error);

/* The value of --set, or of the machine, that replaces this metric or constant. */
bool model_override(struct model *model, const struct metric *metric, size_t device, node_id *node);

int model_read_settings(struct model *model, struct pmux_error *error);
int model_check_settings(struct model *model, struct pmux_error *error);

#endif
