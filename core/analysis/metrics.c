#include "core/analysis/metrics.h"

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
    struct manifest *manifest;
    size_t device;
};

static int add_default_constant(void *context, const char *name, double value)
{
    const struct constant_target *target = context;
    struct hardware *hardware = &target->manifest->hardware;
    double given;

    if (hardware_constant(hardware, target->device, name, &given))
        return 0;
    return hardware_set_constant(hardware, hardware->devices.items[target->device].name, name,
                                 value);
}

static int model_device(struct metrics *metrics, size_t index)
{
    struct manifest *manifest = metrics->manifest;
    const struct request *request = &manifest->request;
    struct pmux_device *device = &manifest->hardware.devices.items[index];
    struct namer *namer = &metrics->namers.items[index];
    int rc;

    if (namer->sought || (index != HOST_DEVICE && !device->id))
        return 0;
    namer->sought = true;
    manifest->session->muted = true;
    rc = session_open_model(manifest->session, device, &manifest->error);
    manifest->session->muted = false;
    if (rc == -ENODEV &&
        (same_text(device->id, request->cpu) || same_text(device->id, request->gpu)))
        return fail(&manifest->error, -EINVAL, "no backend knows the %s '%s'",
                    device->kind == PMUX_DEVICE_CPU ? "CPU" : "GPU", device->id);
    if (rc < 0)
        return rc == -ENODEV ? 0 : rc;
    namer->provider = best_provider(manifest->session, device);
    if (namer->provider && index != HOST_DEVICE && !manifest->was_live &&
        session_constants(namer->provider, add_default_constant,
                          &(struct constant_target){manifest, index}) == -ENOMEM)
        return manifest_no_memory(manifest);
    return 0;
}

static const struct provider *provider_of(const struct metrics *metrics, size_t device)
{
    return device < metrics->namers.count ? metrics->namers.items[device].provider : NULL;
}

/* 1 if the device's backend knows the name, 0 if not, or a failure. */
static int describe(struct metrics *metrics, size_t device, const char *name,
                    struct pmux_counter *counter, struct pmux_error *error)
{
    struct manifest *manifest = metrics->manifest;
    const struct provider *provider = provider_of(metrics, device);
    const struct pmux_counter *handle;
    int rc = provider ? session_describe(provider, name, &handle, counter, error) : -ENOENT;

    return rc == -ENOMEM || (rc < 0 && manifest->session->catalog->failure) ? rc : rc == 0;
}

static bool is_raw_code(const char *name)
{
    const char *digits = name + (name[0] == 'r' ? 1 : strncmp(name, "0x", 2) == 0 ? 2 : 0);

    return digits > name && *digits && !digits[strspn(digits, "0123456789abcdefABCDEFx")];
}

static int describe_counter(struct metrics *metrics, struct counter *counter,
                            struct pmux_error *error)
{
    struct manifest *manifest = metrics->manifest;
    struct pmux_counter known;
    int rc = counter->described
                 ? 0
                 : describe(metrics, counter->device, counter->about.name, &known, error);

    counter->described = provider_of(metrics, counter->device) != NULL;
    if (rc <= 0)
        return rc;
    counter->about.encoding = known.encoding ? known.encoding : counter->about.encoding;
    counter->about.modifiers = known.modifiers ? known.modifiers : counter->about.modifiers;
    counter->about.description =
        counter->about.description ? counter->about.description : known.description;
    if (is_raw_code(counter->about.name))
        counter->label = arena_strdup(&manifest->table.memory, known.name);
    return counter->label ? 0 : fail_memory(error);
}

/* ---- Names ---- */

/* The privilege levels of all the device's counters, if they have the same. A capture that was made
 * without privileges has only "cycles:u", which then stands for "cycles". */
static const char *common_modifiers(const struct manifest *manifest, size_t device)
{
    const char *common = NULL;

    FOR_EACH (counter, manifest->table.counters) {
        if (counter->device != device || counter->derived ||
            counter->about.flags & PMUX_COUNTER_DERIVED ||
            (device == HOST_DEVICE && !counter->about.modifiers))
            continue;
        if (!counter->about.modifiers || (common && !same_text(common, counter->about.modifiers)))
            return NULL;
        common = counter->about.modifiers;
    }
    return common;
}

static int find_by_encoding(struct metrics *metrics, size_t device, const char *name,
                            struct pmux_error *error)
{
    struct manifest *manifest = metrics->manifest;
    const char *common = common_modifiers(manifest, device);
    char suffixed[NAME_LIMIT + 8];
    struct pmux_counter wanted;
    int rc = describe(metrics, device, name, &wanted, error), found = -ENOENT;

    if (rc < 0)
        return rc;
    if (rc > 0 && wanted.encoding)
        FOR_EACH (counter, manifest->table.counters) {
            int number = (int)(counter - manifest->table.counters.items);

            if (counter->device != device)
                continue;
            if ((rc = describe_counter(metrics, counter, error)) < 0)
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
    found = series_find_counter(&manifest->table, device, suffixed, false);
    return found < 0 ? -ENOENT : found;
}

static int find_by_name(struct metrics *metrics, size_t device, const char *name, bool exact,
                        struct pmux_error *error)
{
    struct manifest *manifest = metrics->manifest;
    const struct series_table *table = &manifest->table;
    int number = series_find_counter(table, device, name, true);
    char key[2 * NAME_LIMIT];
    const char *alias;

    if (number >= 0 || exact)
        return number < 0 ? -ENOENT : number;
    snprintf(key, sizeof key, FACT_ALIAS "%s/%s", manifest->hardware.devices.items[device].name,
             name);
    if ((alias = facts_get(manifest, key)))
        number = series_find_counter(table, device, alias, true);
    if (number < 0)
        number = series_find_counter(table, device, name, false);
    if (number >= 0 || manifest->live)
        return number < 0 ? -ENOENT : number;
    return find_by_encoding(metrics, device, name, error);
}

/* perf has two names for some events, and prints the one that it was given. */
static int find_counter(struct metrics *metrics, size_t device, const char *name, bool exact,
                        struct pmux_error *error)
{
    static const struct pmux_pair synonyms[] = {
        {"cycles", "cpu-cycles"},    {"branches", "branch-instructions"},
        {"task-clock", "cpu-clock"}, {"page-faults", "faults"},
        {"context-switches", "cs"},  {"cpu-migrations", "migrations"}};
    bool has_synonyms = !exact && !metrics->manifest->was_live;
    int number = find_by_name(metrics, device, name, exact, error);

    for (size_t i = 0; i < COUNT_OF(synonyms) && has_synonyms && number == -ENOENT; i++)
        if (name_equal(name, synonyms[i].key))
            number = find_by_name(metrics, device, synonyms[i].value, false, error);
    return number;
}

static int find(void *context, size_t device, const char *name, bool exact, struct input *input,
                struct pmux_error *error)
{
    struct metrics *metrics = context;
    struct manifest *manifest = metrics->manifest;
    int number = find_counter(metrics, device, name, exact, error);
    const struct counter *counter;

    if (number < 0)
        return number;
    counter = &manifest->table.counters.items[number];
    *input = (struct input){(uint32_t)number, counter_instances(counter), counter->about.flags,
                            counter->copies.items[0].unavailable, NULL};
    FOR_EACH (copy, counter->copies)
        input->unavailable = copy->unavailable ? input->unavailable : NULL;
    return 0;
}

static bool is_known(void *context, const char *name)
{
    const struct manifest *manifest = ((const struct metrics *)context)->manifest;
    const struct pmux_counter *handle;
    struct pmux_counter counter;
    struct pmux_error ignored;

    FOR_EACH (provider, manifest->session->providers)
        if (session_describe(*provider, name, &handle, &counter, &ignored) != -ENOENT)
            return true;
    return false;
}

static void suggest(void *context, struct suggestion *suggestion)
{
    FOR_EACH (counter, ((struct metrics *)context)->manifest->table.counters)
        suggestion_offer(suggestion, counter->about.name);
}

/* ---- The model ---- */

static int show_event(void *context, const char *name, unsigned braces)
{
    struct metrics *metrics = context;
    struct manifest *manifest = metrics->manifest;
    bool any = false;

    (void)braces;
    for (size_t device = 0; device < manifest->hardware.devices.count; device++) {
        int number = find_counter(metrics, device, name, false, &manifest->error);

        if (number < 0 && number != -ENOENT)
            return number;
        if (number >= 0)
            any = manifest->table.counters.items[number].asked = true;
    }
    if (!any && !manifest->was_live)
        manifest_remark(manifest, PMUX_LEVEL_WARNING, "-e %s: the input has no such counter", name);
    return 0;
}

static int model_devices(struct metrics *metrics)
{
    struct manifest *manifest = metrics->manifest;
    int rc = 0;

    if (!ARRAY_EXTEND(metrics->namers, manifest->hardware.devices.count))
        return manifest_no_memory(manifest);
    for (size_t i = 0; i < manifest->hardware.devices.count && rc == 0; i++)
        rc = model_device(metrics, i);
    FOR_EACH (counter, manifest->table.counters)
        if (rc == 0 && is_raw_code(counter->about.name))
            rc = describe_counter(metrics, counter, &manifest->error);
    return rc;
}

int metrics_update(struct metrics *metrics)
{
    struct manifest *manifest = metrics->manifest;
    int rc;

    if (metrics->generation == manifest->generation)
        return 0;
    selection_free(&metrics->selection);
    model_free(&metrics->model);
    if (!manifest->live && (rc = model_devices(metrics)) < 0)
        return rc;
    metrics->model = (struct model){.session = manifest->session,
                                    .request = &manifest->request,
                                    .hardware = &manifest->hardware,
                                    .source = {metrics, find, is_known, suggest},
                                    .reasons = &manifest->reasons};
    if ((rc = model_open(&metrics->model, &manifest->error)) < 0 ||
        (rc = selection_make(&metrics->model,
                             manifest->was_live ? SELECT_FOR_RUN : SELECT_FOR_CAPTURE,
                             &metrics->selection, &manifest->error)) < 0)
        return rc;
    FOR_EACH (list, metrics->selection.events)
        if ((rc = event_list_split(*list, show_event, metrics, &manifest->error)) < 0)
            return rc;
    metrics->generation = manifest->generation;
    return 0;
}

void metrics_free(struct metrics *metrics)
{
    selection_free(&metrics->selection);
    model_free(&metrics->model);
    free(metrics->namers.items);
}
