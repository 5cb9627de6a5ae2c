/* Finds the counter that a name in a formula means, among those that were counted. */
#include "core/analysis/state.h"

#include "core/plan.h"
#include "core/plan/event_list.h"

#include <stdlib.h>
#include <string.h>

static bool same_text(const char *a, const char *b)
{
    return strcmp(or_empty(a), or_empty(b)) == 0;
}

/* ---- Backends, which know the names of hardware that is not here ---- */

static const struct provider *best_provider(const struct session *session,
                                            const struct pmux_device *device)
{
    const struct provider *best = NULL;

    FOR_EACH (entry, session->providers) {
        const struct provider *provider = *entry;
        const char *model =
            device->kind == PMUX_DEVICE_CPU ? provider->backend->cpu : provider->backend->gpu;
        bool same_name = same_text(provider->device.name, device->name);

        if (provider->device.kind != device->kind ||
            (device->kind == PMUX_DEVICE_OTHER ? !same_name : !same_text(model, device->id)))
            continue;
        if (same_name)
            return provider;
        best = best ? best : provider;
    }
    return best;
}

struct constant_target {
    struct analysis *analysis;
    size_t device;
};

static int add_default_constant(void *context, const char *name, double value)
{
    const struct constant_target *target = context;
    struct hardware *hardware = &target->analysis->hardware;
    double given;

    if (hardware_constant(hardware, target->device, name, &given))
        return 0;
    return hardware_set_constant(hardware, hardware->devices.items[target->device].name, name,
                                 value);
}

static int model_device(struct analysis *analysis, size_t index)
{
    const struct request *request = &analysis->request;
    struct pmux_device *device = &analysis->hardware.devices.items[index];
    struct device_state *state = &analysis->devices.items[index];
    int rc;

    if (state->modelled || (index != HOST_DEVICE && !device->id))
        return 0;
    state->modelled = true;
    analysis->session->muted = true;
    rc = session_open_model(analysis->session, device, &analysis->error);
    analysis->session->muted = false;
    if (rc == -ENODEV &&
        (same_text(device->id, request->cpu) || same_text(device->id, request->gpu)))
        return fail(&analysis->error, -EINVAL, "no backend knows the %s '%s'",
                    device->kind == PMUX_DEVICE_CPU ? "CPU" : "GPU", device->id);
    if (rc < 0)
        return rc == -ENODEV ? 0 : rc;
    state->provider = best_provider(analysis->session, device);
    if (state->provider && index != HOST_DEVICE && !analysis->was_live &&
        session_constants(state->provider, add_default_constant,
                          &(struct constant_target){analysis, index}) == -ENOMEM)
        return analysis_out_of_memory(analysis);
    return 0;
}

/* 1 if the device's backend knows the name, 0 if not, or a failure. */
static int describe(struct analysis *analysis, size_t device, const char *name,
                    struct pmux_counter *counter, struct pmux_error *error)
{
    const struct provider *provider = analysis->devices.items[device].provider;
    const struct pmux_counter *handle;
    int rc = provider ? session_describe(provider, name, &handle, counter, error) : -ENOENT;

    return rc == -ENOMEM || (rc < 0 && analysis->session->catalog->failure) ? rc : rc == 0;
}

static bool is_raw_code(const char *name)
{
    const char *digits = name + (name[0] == 'r' ? 1 : strncmp(name, "0x", 2) == 0 ? 2 : 0);

    return digits > name && *digits && !digits[strspn(digits, "0123456789abcdefABCDEFx")];
}

static int describe_counter(struct analysis *analysis, struct counter *counter,
                            struct pmux_error *error)
{
    struct pmux_counter known;
    int rc = counter->described
                 ? 0
                 : describe(analysis, counter->device, counter->about.name, &known, error);

    counter->described = analysis->devices.items[counter->device].provider != NULL;
    if (rc <= 0)
        return rc;
    counter->about.encoding = known.encoding ? known.encoding : counter->about.encoding;
    counter->about.modifiers = known.modifiers ? known.modifiers : counter->about.modifiers;
    counter->about.description =
        counter->about.description ? counter->about.description : known.description;
    if (is_raw_code(counter->about.name))
        counter->label = arena_strdup(&analysis->table.memory, known.name);
    return counter->label ? 0 : fail_memory(error);
}

/* ---- Names ---- */

/* The privilege levels of all the device's counters, if they have the same. A capture that was made
 * without privileges has only "cycles:u", which then stands for "cycles". */
static const char *common_modifiers(const struct analysis *analysis, size_t device)
{
    const char *common = NULL;

    FOR_EACH (counter, analysis->table.counters) {
        if (counter->device != device || counter->derived ||
            (device == HOST_DEVICE && !counter->about.modifiers))
            continue;
        if (!counter->about.modifiers || (common && !same_text(common, counter->about.modifiers)))
            return NULL;
        common = counter->about.modifiers;
    }
    return common;
}

static int find_by_encoding(struct analysis *analysis, size_t device, const char *name,
                            struct pmux_error *error)
{
    const char *common = common_modifiers(analysis, device);
    char suffixed[NAME_LIMIT + 8];
    struct pmux_counter wanted;
    int rc = describe(analysis, device, name, &wanted, error), found = -ENOENT;

    if (rc < 0)
        return rc;
    if (rc > 0 && wanted.encoding)
        FOR_EACH (counter, analysis->table.counters) {
            int number = (int)(counter - analysis->table.counters.items);

            if (counter->device != device)
                continue;
            if ((rc = describe_counter(analysis, counter, error)) < 0)
                return rc;
            if (!same_text(counter->about.encoding, wanted.encoding))
                continue;
            if (same_text(counter->about.modifiers, wanted.modifiers))
                return number;
            if (found < 0 && !wanted.modifiers && common &&
                same_text(counter->about.modifiers, common))
                found = number;
        }
    if (found >= 0 || !common)
        return found;
    snprintf(suffixed, sizeof suffixed, "%s:%s", name, common);
    found = series_find_counter(&analysis->table, device, suffixed, false);
    return found < 0 ? -ENOENT : found;
}

static int find_counter(struct analysis *analysis, size_t device, const char *name, bool exact,
                        struct pmux_error *error)
{
    const struct series_table *table = &analysis->table;
    int number = series_find_counter(table, device, name, true);
    char key[2 * NAME_LIMIT];
    const char *alias;

    if (number >= 0 || exact)
        return number < 0 ? -ENOENT : number;
    snprintf(key, sizeof key, FACT_ALIAS "%s/%s", analysis->hardware.devices.items[device].name,
             name);
    if ((alias = facts_get(analysis, key)))
        number = series_find_counter(table, device, alias, true);
    if (number < 0)
        number = series_find_counter(table, device, name, false);
    if (number >= 0 || analysis->options.live)
        return number < 0 ? -ENOENT : number;
    return find_by_encoding(analysis, device, name, error);
}

static int find(void *context, size_t device, const char *name, bool exact, struct input *input,
                struct pmux_error *error)
{
    struct analysis *analysis = context;
    int number = find_counter(analysis, device, name, exact, error);
    const struct counter *counter;

    if (number < 0)
        return number;
    counter = &analysis->table.counters.items[number];
    *input = (struct input){(uint32_t)number, counter_instances(counter), counter->about.flags,
                            counter->copies.items[0].unavailable, NULL};
    FOR_EACH (copy, counter->copies)
        input->unavailable = copy->unavailable ? input->unavailable : NULL;
    return 0;
}

static bool is_known(void *context, const char *name)
{
    const struct analysis *analysis = context;
    const struct pmux_counter *handle;
    struct pmux_counter counter;
    struct pmux_error ignored;

    FOR_EACH (provider, analysis->session->providers)
        if (session_describe(*provider, name, &handle, &counter, &ignored) != -ENOENT)
            return true;
    return false;
}

static void suggest(void *context, struct suggestion *suggestion)
{
    FOR_EACH (counter, ((struct analysis *)context)->table.counters)
        suggestion_offer(suggestion, counter->about.name);
}

/* ---- The model ---- */

static int show_event(void *context, const char *name, unsigned braces)
{
    struct analysis *analysis = context;
    bool any = false;

    (void)braces;
    for (size_t device = 0; device < analysis->hardware.devices.count; device++) {
        int number = find_counter(analysis, device, name, false, &analysis->error);

        if (number < 0 && number != -ENOENT)
            return number;
        if (number >= 0)
            any = analysis->table.counters.items[number].asked = true;
    }
    if (!any && !analysis->was_live)
        analysis_remark(analysis, PMUX_LEVEL_WARNING, "-e %s: the input has no such counter", name);
    return 0;
}

static int model_devices(struct analysis *analysis)
{
    int rc = 0;

    for (size_t i = 0; i < analysis->hardware.devices.count && rc == 0; i++)
        rc = model_device(analysis, i);
    FOR_EACH (counter, analysis->table.counters)
        if (rc == 0 && is_raw_code(counter->about.name))
            rc = describe_counter(analysis, counter, &analysis->error);
    return rc;
}

int lookup_update_model(struct analysis *analysis)
{
    int rc;

    if (analysis->model_generation == analysis->generation)
        return 0;
    selection_free(&analysis->selection);
    model_free(&analysis->model);
    if (!analysis->options.live && (rc = model_devices(analysis)) < 0)
        return rc;
    analysis->model = (struct model){.session = analysis->session,
                                     .request = &analysis->request,
                                     .hardware = &analysis->hardware,
                                     .source = {analysis, find, is_known, suggest},
                                     .reasons = &analysis->reasons};
    if ((rc = model_open(&analysis->model, &analysis->error)) < 0 ||
        (rc = selection_make(&analysis->model,
                             analysis->was_live ? SELECT_FOR_RUN : SELECT_FOR_CAPTURE,
                             &analysis->selection, &analysis->error)) < 0)
        return rc;
    FOR_EACH (list, analysis->selection.events)
        if ((rc = event_list_split(*list, show_event, analysis, &analysis->error)) < 0)
            return rc;
    analysis->model_generation = analysis->generation;
    return 0;
}
