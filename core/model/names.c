/* Decides what a name in a formula means. */
#include "core/model/model.h"

#include "core/later_names.h"
#include "lib/support/number.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The counters that pmux gained after its first release yield their names, which users may have
 * had before. They are some of the host's backend, and every derived one but these. */
static const char *const first_derived_names[] = {"duration_time",
                                                  "dispatches",
                                                  "dispatch_ns",
                                                  "copies",
                                                  "copy_bytes",
                                                  "accelerator_compute_ns",
                                                  "accelerator_copy_ns",
                                                  "accelerator_idle_ns",
                                                  "samples",
                                                  "calls",
                                                  "total_ns",
                                                  "share",
                                                  "mean_ns",
                                                  "min_ns",
                                                  "max_ns",
                                                  "stddev_ns"};

static const char *const machine_names[] = {"smt_on",   "threads_per_core", "core_wide",
                                            "num_cpus", "num_cores",        "num_sockets"};

enum { SMT_ON, THREADS_PER_CORE, CORE_WIDE };

static int index_in(const char *const *names, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (name_equal(names[i], name))
            return (int)i;
    return -1;
}

static bool is_yielding_name(const char *name)
{
    for (enum derived which = 0; which < DERIVED_COUNT; which++)
        if (name_equal(derivations[which].name, name))
            return index_in(first_derived_names, COUNT_OF(first_derived_names), name) < 0;
    return is_later_host_name(name);
}

static bool is_counter_name(const struct model *model, const char *name)
{
    return model->source.is_known && model->source.is_known(model->source.context, name);
}

/* ---- Users' names ---- */

/* Most runs have none, and start sooner for not asking whose each name is. */
static bool has_users_files(const struct model *model)
{
    FOR_EACH (file, model->session->catalog->files)
        if (*file && (*file)->author == AUTHOR_USER)
            return true;
    return false;
}

const struct metric *model_users_metric(const struct model *model, size_t device, const char *name,
                                        size_t *home)
{
    size_t end = device == HOST_DEVICE ? model->hardware->devices.count : device + 1;
    struct pmux_error ambiguity;
    struct found_metric found;

    for (*home = device; *home < end; ++*home) {
        view_find_metric_by(model->views[*home], name, AUTHOR_USER, &found, &ambiguity);
        if (found.metric)
            return found.metric;
    }
    return NULL;
}

bool model_counter_yields(const struct model *model, size_t device, const char *name)
{
    size_t home;

    return has_users_files(model) && is_yielding_name(name) &&
           model_users_metric(model, device, name, &home);
}

/* ---- Constants ---- */

static const struct setting *find_setting(const struct model *model, const char *name)
{
    for (size_t i = model->settings.count; i--;)
        if (name_equal(model->settings.items[i].name, name))
            return &model->settings.items[i];
    return NULL;
}

/* A bare name that the user has taken does not reach what is built in. */
static const struct setting *find_builtin_setting(const struct model *model, size_t device,
                                                  const char *name)
{
    const struct setting *bare = find_setting(model, name);
    size_t home;

    for (size_t i = model->settings.count; i--;)
        if (name_equal(or_empty(after_builtin_prefix(model->settings.items[i].name)), name))
            return &model->settings.items[i];
    return bare && !model_users_metric(model, device, name, &home) ? bare : NULL;
}

static node_id setting_node(struct model *model, const struct setting *setting, bool replaces_count)
{
    quality word = QUALITY_MEASURED;

    if (replaces_count)
        word = QUALITY_ESTIMATED | reason_printf(model->reasons, "%s is from --set", setting->name);
    return graph_constant(&model->graph, setting->value, word);
}

static bool machine_constant(const struct model *model, size_t device, const char *name,
                             double *value)
{
    int which = index_in(machine_names, COUNT_OF(machine_names), name);
    bool on = model->request->smt == PMUX_SMT_ON;
    bool found = hardware_constant(model->hardware, device, name, value);

    if (model->request->smt && which == SMT_ON)
        *value = on;
    else if (model->request->smt && which == THREADS_PER_CORE && !on)
        *value = 1;
    else if (model->request->smt && which == THREADS_PER_CORE)
        *value = found && *value > 1 ? *value : 2;
    else if (!found && which == CORE_WIDE)
        *value = 0;
    else
        return found;
    return true;
}

bool model_override(struct model *model, const struct metric *metric, size_t device, node_id *node)
{
    const struct setting *setting = find_setting(model, metric->name);
    double value;

    if (metric->file->author == AUTHOR_PMUX && !metric->is_constant)
        setting = find_builtin_setting(model, device, metric->name);
    if (setting)
        *node = setting_node(model, setting, !metric->is_constant);
    else if (metric->is_constant && machine_constant(model, device, metric->name, &value))
        *node = graph_constant(&model->graph, value, QUALITY_MEASURED);
    else
        return false;
    return true;
}

/* ---- Counters ---- */

static void input_vector(struct model *model, const struct input *input, struct vector *value)
{
    struct graph *graph = &model->graph;
    quality lack =
        input->unavailable ? QUALITY_FAILED | reason_of(model->reasons, input->unavailable) : 0;
    node_id *items;

    *value = vector_of(graph_input(graph, input->id, 0));
    graph_mark_lacking(graph, value->sum, lack);
    if (lack && model->planning) {
        value->sum = graph_constant(graph, 0, lack);
    } else if (input->flags & PMUX_COUNTER_SUMMED) {
        value->count = input->instances;
        value->only_sum = input->instances != 1;
    } else if (input->instances > 1 &&
               (items = vector_new(graph, &model->memory, input->instances, value))) {
        for (uint32_t i = 0; i < input->instances; i++) {
            items[i] = graph_input(graph, input->id, i);
            graph_mark_lacking(graph, items[i], lack);
        }
    }
}

struct lookup {
    struct resolved resolved;
    struct input first;
};

/* What can be counted wins over what cannot; equals of one owner are summed. */
static int look_on(struct model *model, size_t device, const char *name, struct lookup *lookup,
                   struct pmux_error *error)
{
    struct resolved *resolved = &lookup->resolved;
    struct graph *graph = &model->graph;
    struct vector value;
    struct input input;
    int rc = model->source.find(model->source.context, device, name, false, &input, error);

    if (rc < 0)
        return rc == -ENOENT ? 0 : rc;
    input_vector(model, &input, &value);
    if (!resolved->found || (lookup->first.unavailable && !input.unavailable)) {
        bool is_hardware = model->hardware->devices.items[device].kind != PMUX_DEVICE_OTHER;

        *lookup = (struct lookup){{value, is_hardware ? device : HOST_DEVICE, true}, input};
    } else if (!input.unavailable && input.owner == lookup->first.owner) {
        resolved->value =
            vector_of(graph_binary(graph, OP_ADD, vector_reduce(graph, OP_ADD, &resolved->value),
                                   vector_reduce(graph, OP_ADD, &value)));
    }
    return 0;
}

static bool is_settled(const struct lookup *lookup)
{
    return lookup->resolved.found && !lookup->first.unavailable;
}

/* The device itself, then the host, then devices of other kinds: one type of core never borrows
 * another's counts. */
static int look_up_counter(struct model *model, size_t device, const char *name,
                           struct lookup *lookup, struct pmux_error *error)
{
    const struct pmux_device *devices = model->hardware->devices.items;
    int rc = look_on(model, device, name, lookup, error);

    if (rc < 0 || (device != HOST_DEVICE && lookup->resolved.found))
        return rc;
    if (device != HOST_DEVICE)
        rc = look_on(model, HOST_DEVICE, name, lookup, error);
    if (is_settled(lookup))
        return rc;
    for (size_t other = 1; other < model->hardware->devices.count && rc == 0; other++)
        if (other != device && (devices[other].kind != devices[device].kind ||
                                devices[other].kind == PMUX_DEVICE_OTHER))
            rc = look_on(model, other, name, lookup, error);
    return rc;
}

static int resolve_counter(struct model *model, size_t device, const char *name,
                           struct resolved *resolved, struct pmux_error *error)
{
    struct {
        uint32_t device;
        char name[NAME_LIMIT + 1];
    } key;
    size_t length = strnlen(name, NAME_LIMIT);
    struct lookup lookup = {0};
    int index, rc;

    key.device = (uint32_t)device;
    memcpy(key.name, name, length);
    if ((index = map_add(&model->counter_keys, &key, sizeof key.device + length)) < 0)
        return fail_memory(error);
    if ((size_t)index == model->counters.count) {
        if ((rc = look_up_counter(model, device, name, &lookup, error)) < 0)
            return rc;
        if (!ARRAY_PUSH(model->counters, lookup.resolved))
            return fail_memory(error);
    }
    *resolved = model->counters.items[index];
    return 0;
}

/* ---- Metrics ---- */

static int use_metric(struct model *model, const struct found_metric *found, size_t device,
                      struct resolved *resolved, struct pmux_error *error)
{
    struct instance instance;
    int rc = model_instance(model, found->metric, device, &instance, error);
    bool is_hardware = model->hardware->devices.items[device].kind != PMUX_DEVICE_OTHER;

    *resolved = (struct resolved){instance.value,
                                  found->matched && is_hardware ? device : instance.anchor, true};
    return rc;
}

/* Looks on the device, and then on those of other kinds. *home is where the metric is. */
static int find_anywhere(const struct model *model, size_t device, const char *name,
                         unsigned authors, struct found_metric *found, size_t *home,
                         struct pmux_error *error)
{
    const struct pmux_device *devices = model->hardware->devices.items;
    int rc = view_find_metric_by(model->views[ *home = device], name, authors, found, error);

    for (size_t other = 1; other < model->hardware->devices.count && !found->metric && rc == 0;
         other++)
        if (devices[other].kind != devices[device].kind)
            rc = view_find_metric_by(model->views[ *home = other], name, authors, found, error);
    return rc;
}

/* A built-in formula means the same with any catalog. A user can give it an input that it lacks:
 * a constant, or a metric that is spelled as the formula spells it. */
static int find_for_builtin(const struct model *model, size_t device, const char *name,
                            struct found_metric *found, size_t *home, struct pmux_error *error)
{
    int rc = find_anywhere(model, device, name, AUTHOR_PMUX, found, home, error);

    if (rc < 0 || found->metric || !has_users_files(model) || is_yielding_name(name))
        return rc;
    rc = find_anywhere(model, device, name, AUTHOR_USER, found, home, error);
    if (found->metric && !found->exact &&
        (!found->metric->is_constant || is_counter_name(model, name)))
        found->metric = NULL;
    return rc;
}

static int find_for_others(struct model *model, size_t device, const char *name,
                           struct found_metric *found, size_t *home, struct pmux_error *error)
{
    struct found_metric stand_in;
    struct instance instance;
    size_t users_home;
    int rc = find_anywhere(model, device, name, AUTHOR_ANY, found, home, error);

    if (rc < 0 || !found->metric)
        return rc;
    if (found->metric->file->author == AUTHOR_PMUX &&
        model_users_metric(model, device, name, &users_home))
        return find_anywhere(model, device, name, AUTHOR_USER, found, home, error);
    if (found->metric->file->author != AUTHOR_VENDOR || is_named_source(found->metric->file, name))
        return 0;
    /* A counter that was not counted is not the catalog's metric of a like name. */
    if (!found->exact && is_counter_name(model, name))
        return find_anywhere(model, device, name, AUTHOR_USER | AUTHOR_PMUX, found, home, error);
    if ((rc = model_instance(model, found->metric, *home, &instance, error)) == 0 &&
        (rc = model_find_stand_in(model, &instance, &stand_in, error)) == 0 && stand_in.metric)
        *found = stand_in;
    return rc;
}

static int resolve_foreign_metric(struct model *model, const struct definitions *file,
                                  size_t device, const char *name, struct resolved *resolved,
                                  struct pmux_error *error)
{
    struct found_metric found;
    size_t home;
    int rc = file->author == AUTHOR_PMUX
                 ? find_for_builtin(model, device, name, &found, &home, error)
                 : find_for_others(model, device, name, &found, &home, error);

    return rc < 0 || !found.metric ? rc : use_metric(model, &found, home, resolved, error);
}

static node_id unknown_node(struct model *model, const char *name)
{
    int which = index_in(machine_names, COUNT_OF(machine_names), name);
    quality word;

    if (which == SMT_ON || which == THREADS_PER_CORE)
        word = QUALITY_FAILED | reason_of(model->reasons, "give --smt on or --smt off");
    else if (which >= 0)
        word = QUALITY_FAILED | reason_printf(model->reasons, "give --set %s=N", name);
    else
        word =
            QUALITY_MISSING |
            reason_printf(model->reasons,
                          model->planning ? "no backend here has %s" : "%s was not counted", name);
    return graph_constant(&model->graph, 0, word);
}

static int resolve_setting(struct model *model, const struct setting *setting, size_t device,
                           struct resolved *resolved, struct pmux_error *error)
{
    int rc = resolve_counter(model, device, setting->name, resolved, error);
    bool is_count = rc == 0 && (resolved->found || is_counter_name(model, setting->name));

    *resolved =
        (struct resolved){vector_of(setting_node(model, setting, is_count)), HOST_DEVICE, true};
    return rc;
}

/* Another backend may have taken the bare name. */
static int resolve_own_counter(struct model *model, size_t device, const char *name,
                               struct resolved *resolved, struct pmux_error *error)
{
    char prefixed[NAME_LIMIT];

    if (is_later_host_name(name)) {
        snprintf(prefixed, sizeof prefixed, BUILTIN_PREFIX "%s", name);

        int rc = resolve_counter(model, device, prefixed, resolved, error);
        if (rc < 0 || resolved->found)
            return rc;
    }
    return resolve_counter(model, device, name, resolved, error);
}

static int resolve_builtin_counter(struct model *model, size_t device, const char *name,
                                   struct resolved *resolved, struct pmux_error *error)
{
    int rc = resolve_own_counter(model, device, name, resolved, error);

    if (rc == 0 && !resolved->found)
        *resolved = (struct resolved){vector_of(unknown_node(model, name)), HOST_DEVICE, true};
    return rc;
}

/* `own` is what the formula's own source has of this name. */
static int resolve_users_metric(struct model *model, const struct metric *self,
                                struct found_metric own, size_t device, const char *name,
                                struct resolved *resolved, struct pmux_error *error)
{
    size_t home = device;
    int rc = own.metric ? 0 : find_anywhere(model, device, name, AUTHOR_USER, &own, &home, error);

    resolved->found = false;
    if (rc < 0 || !own.metric || own.metric == self)
        return rc;
    return use_metric(model, &own, home, resolved, error);
}

/* The formula's own source comes first, so that no other file changes what it means. A counter's
 * name comes before another spelling of a metric's. */
int model_resolve(struct model *model, const struct metric *self, const struct definitions *file,
                  size_t device, const char *name, struct resolved *resolved,
                  struct pmux_error *error)
{
    const struct setting *setting = find_setting(model, name);
    struct found_metric own;
    double value;
    bool yields;
    int rc = view_find_metric(model->views[device], name, file, &own, error);

    if (rc < 0)
        return rc;
    if (own.metric && own.exact && own.metric != self)
        return use_metric(model, &own, device, resolved, error);
    if (!own.metric && after_builtin_prefix(name) && is_yielding_name(after_builtin_prefix(name)))
        return resolve_builtin_counter(model, device, after_builtin_prefix(name), resolved, error);
    yields = (model->settings.count || has_users_files(model)) && is_yielding_name(name);
    if (yields && file->author == AUTHOR_PMUX) {
        setting = find_builtin_setting(model, device, name);
    } else if (yields) {
        rc = resolve_users_metric(model, self, own, device, name, resolved, error);
        if (rc < 0 || resolved->found)
            return rc;
    }
    if (setting)
        return resolve_setting(model, setting, device, resolved, error);
    if (machine_constant(model, device, name, &value)) {
        *resolved = (struct resolved){vector_of(graph_constant(&model->graph, value, 0)), 0, true};
        return 0;
    }
    rc = file->author == AUTHOR_PMUX ? resolve_own_counter(model, device, name, resolved, error)
                                     : resolve_counter(model, device, name, resolved, error);
    if (rc < 0 || resolved->found)
        return rc;
    /* A metric that only shows the counter of its name is no cycle where that is not at hand. */
    if (own.metric &&
        (own.metric != self || (model_is_strict(model, file) && !is_counter_name(model, name))))
        return use_metric(model, &own, device, resolved, error);
    if (!own.metric &&
        ((rc = resolve_foreign_metric(model, file, device, name, resolved, error)) < 0 ||
         resolved->found))
        return rc;
    resolved->value = vector_of(unknown_node(model, name));
    resolved->found =
        is_derived_name(name) || index_in(machine_names, COUNT_OF(machine_names), name) >= 0;
    return 0;
}

void model_suggest(struct model *model, bool counters, struct suggestion *suggestion)
{
    for (size_t i = 0; i < model->hardware->devices.count; i++)
        view_suggest_metric(model->views[i], suggestion);
    if (!counters)
        return;
    for (enum derived which = 0; which < DERIVED_COUNT; which++)
        if (is_derived_name(derivations[which].name))
            suggestion_offer(suggestion, derivations[which].name);
    for (size_t i = 0; i < COUNT_OF(machine_names); i++)
        suggestion_offer(suggestion, machine_names[i]);
    FOR_EACH (key, model->hardware->constant_keys.entries)
        suggestion_offer(suggestion, key->key + sizeof(uint32_t));
    model->source.suggest(model->source.context, suggestion);
}

/* ---- --set ---- */

int model_read_settings(struct model *model, struct pmux_error *error)
{
    static const char *const words[] = {"off", "on", "false", "true"};

    FOR_EACH (text, model->request->settings) {
        const char *equals = strrchr(*text, '=');
        struct setting setting = {0};
        int word;

        if (!equals || equals == *text)
            return fail(error, -EINVAL, "--set %s: expected NAME=VALUE", *text);
        if ((word = index_in(words, COUNT_OF(words), equals + 1)) >= 0)
            setting.value = word % 2;
        else if (!number_parse(equals + 1, &setting.value))
            return fail(error, -EINVAL, "--set %s: not a number%s", *text,
                        strchr(equals, ',') ? "; write decimals with a point" : "");
        setting.name = arena_strndup(&model->memory, *text, (size_t)(equals - *text));
        if (!setting.name || !ARRAY_PUSH(model->settings, setting))
            return fail_memory(error);
    }
    return 0;
}

static bool is_meaningful(struct model *model, const char *name)
{
    const struct input_source *source = &model->source;
    char folded[NAME_LIMIT + 1];
    size_t length = name_fold(folded, name);
    struct pmux_error ignored;
    struct found_metric found;
    struct input input;
    double value;

    if (index_in(machine_names, COUNT_OF(machine_names), name) >= 0)
        return true;
    FOR_EACH (key, model->counter_keys.entries)
        if (key->length == sizeof(uint32_t) + length &&
            name_equal(key->key + sizeof(uint32_t), name))
            return true;
    for (size_t i = 0; i < model->hardware->devices.count; i++)
        if (hardware_constant(model->hardware, i, name, &value) ||
            view_find_metric(model->views[i], name, NULL, &found, &ignored) < 0 || found.metric ||
            source->find(source->context, i, name, false, &input, &ignored) == 0)
            return true;
    return is_counter_name(model, name);
}

int model_check_settings(struct model *model, struct pmux_error *error)
{
    FOR_EACH (setting, model->settings) {
        struct suggestion suggestion = {.wanted = setting->name};

        if (is_meaningful(model, setting->name))
            continue;
        model_suggest(model, true, &suggestion);
        host_log(&model->session->host, PMUX_LEVEL_WARNING,
                 "--set %s: no formula here has that name%s%s%s", setting->name,
                 suggestion.best[0] ? "; did you mean '" : "", suggestion.best,
                 suggestion.best[0] ? "'?" : "");
    }
    return model->session->notes.lost ? fail_memory(error) : 0;
}
