#include "core/plan/survey.h"

#include "core/plan/event_list.h"

#include <stdlib.h>
#include <string.h>

static int offer_counter(void *context, const struct pmux_counter *counter)
{
    suggestion_offer(context, or_empty(counter->name));
    return 0;
}

void survey_suggest(const struct session *session, struct suggestion *suggestion)
{
    FOR_EACH (provider, session->providers) {
        const struct backend *backend = (*provider)->backend;

        backend->calls.list(backend->self, (*provider)->handle, offer_counter, suggestion);
    }
}

static void suggest(void *context, struct suggestion *suggestion)
{
    survey_suggest(((struct survey *)context)->session, suggestion);
}

/* The number of the counter under this key, which is `fresh` if the key is new. */
static int claim(struct survey *survey, const char *key, size_t fresh)
{
    int index = key ? map_add_text(&survey->keys, key) : -ENOMEM;

    if (index < 0 ||
        ((size_t)index == survey->by_key.count && !ARRAY_PUSH(survey->by_key, (uint32_t)fresh)))
        return -ENOMEM;
    return (int)survey->by_key.items[index];
}

/* Spellings of one event share a counter, except that each name given to -e gets its own. */
static int add_counter(struct survey *survey, const struct plan_counter *found, const char *spelled,
                       bool asked)
{
    const struct pmux_counter *counter = &found->counter;
    struct arena *scratch = &survey->model.memory;
    size_t fresh = survey->counters.count;
    int number = claim(survey,
                       arena_printf(scratch, "%p %s %s", (const void *)found->provider,
                                    or_empty(counter->modifiers),
                                    counter->encoding ? counter->encoding : counter->name),
                       fresh);
    struct surveyed surveyed = {.asked = asked, .used = asked};

    if (number >= 0 && (size_t)number < fresh && asked && survey->counters.items[number].asked)
        number =
            claim(survey, arena_printf(scratch, "%p %s", (const void *)found->provider, spelled),
                  strcmp(survey->counters.items[number].name, spelled) ? fresh : (size_t)number);
    if (number < 0)
        return number;
    surveyed.name = spelled;
    if (strstr(spelled, "name=") || (!asked && name_equal(spelled, counter->name)))
        surveyed.name = counter->name;
    if ((size_t)number == fresh || (asked && !survey->counters.items[number].asked)) {
        surveyed.name = arena_strdup(survey->memory, surveyed.name);
        surveyed.counter = arena_copy(survey->memory, found, 1, sizeof *found);
        if (survey->memory->failed || !ARRAY_EXTEND(survey->counters, (size_t)number + 1))
            return -ENOMEM;
        surveyed.counter->counter.name = surveyed.name;
        survey->counters.items[number] = surveyed;
    }
    return number;
}

static int add_derived(struct survey *survey, const char *name, struct input *input)
{
    size_t fresh = survey->counters.count;
    int number = claim(survey, name, fresh);

    if ((size_t)number == fresh &&
        !ARRAY_PUSH(survey->counters,
                    (struct surveyed){.name = arena_strdup(survey->memory, name)}))
        return -ENOMEM;
    *input = (struct input){.id = (uint32_t)number};
    return number;
}

static bool is_about_accelerators(const char *name)
{
    for (enum derived which = DERIVED_DISPATCHES; which < DERIVED_SAMPLES; which++)
        if (name_equal(derivations[which].name, name))
            return true;
    return false;
}

static bool has_accelerator(const struct session *session)
{
    FOR_EACH (backend, session->backends)
        if (!(*backend)->failure && (*backend)->calls.role == PMUX_ROLE_ACCELERATOR)
            return true;
    return false;
}

static int find(void *context, size_t device, const char *name, bool exact, struct input *input,
                struct pmux_error *error)
{
    struct survey *survey = context;
    struct plan_counter best = {0}, found;
    int rc;

    if (exact)
        return -ENOENT;
    if (is_derived_name(name)) {
        if (device != HOST_DEVICE ||
            (is_about_accelerators(name) && !has_accelerator(survey->session)))
            return -ENOENT;
        return add_derived(survey, name, input) < 0 ? fail_memory(error) : 0;
    }
    FOR_EACH (provider, survey->session->providers) {
        if (strcmp((*provider)->device.name, survey->hardware.devices.items[device].name) != 0)
            continue;
        found.provider = *provider;
        rc = session_describe(*provider, name, &found.handle, &found.counter, error);
        if (rc == -ENOMEM || survey->session->catalog->failure)
            return rc;
        if (rc < 0 && rc != -ENOENT && !best.provider) {
            best =
                (struct plan_counter){*provider, NULL, {.size = sizeof best.counter, .name = name}};
            best.counter.unavailable = arena_strdup(survey->memory, error->message);
        }
        if (rc == 0 && (!best.handle || !found.counter.unavailable))
            best = found;
        if (rc == 0 && !found.counter.unavailable)
            break;
    }
    if (!best.provider)
        return -ENOENT;
    rc = add_counter(survey, &best, name, false);
    name = arena_strdup(survey->memory, name);
    if (rc < 0 || !name || !ARRAY_PUSH(survey->spellings, (struct spelling){name, (uint32_t)rc}))
        return fail_memory(error);
    *input = (struct input){(uint32_t)rc, best.counter.instances, best.counter.flags,
                            best.counter.unavailable, best.provider->backend};
    return 0;
}

/* ---- -e ---- */

struct asking {
    struct survey *survey;
    unsigned brace_base, brace_count;
    struct pmux_error *error;
};

static int fail_unknown_event(const struct session *session, const char *name,
                              struct pmux_error *error)
{
    struct suggestion suggestion = {.wanted = name};

    survey_suggest(session, &suggestion);
    if (suggestion.best[0])
        return fail(error, -EINVAL, "unknown event '%s'; did you mean '%s'?", name,
                    suggestion.best);
    return fail(error, -EINVAL, "unknown event '%s'; `pmux list` shows what is here", name);
}

static int ask_for(struct asking *asking, const struct plan_counter *found, const char *name,
                   unsigned braces)
{
    int number = add_counter(asking->survey, found, name, true);

    if (braces > asking->brace_count)
        asking->brace_count = braces;
    if (number < 0 ||
        !ARRAY_PUSH(asking->survey->asked,
                    (struct asked){(uint32_t)number, braces ? asking->brace_base + braces : 0}))
        return fail_memory(asking->error);
    return 0;
}

struct candidates {
    ARRAY_OF(struct plan_counter) all;
    const struct backend *owner; /* the first that can count it */
    struct pmux_error refusal;
};

static int find_candidates(const struct session *session, const char *name, bool of_host,
                           struct candidates *candidates, struct pmux_error *error)
{
    FOR_EACH (provider, session->providers) {
        struct plan_counter found = {.provider = *provider};
        int rc;

        if (((*provider)->device.name[0] == 0) != of_host ||
            (candidates->owner && candidates->owner != (*provider)->backend))
            continue;
        rc = session_describe(*provider, name, &found.handle, &found.counter, error);
        if (rc == -ENOMEM || session->catalog->failure)
            return rc;
        if (rc < 0 && rc != -ENOENT && !candidates->refusal.message[0])
            candidates->refusal = *error;
        if (rc == 0 && !ARRAY_PUSH(candidates->all, found))
            return fail_memory(error);
        if (rc == 0 && !found.counter.unavailable)
            candidates->owner = (*provider)->backend;
    }
    return 0;
}

/* An event is counted on every device that has it, of the first backend that can count it. */
static int ask_candidates(struct asking *asking, const struct candidates *candidates,
                          const char *name, unsigned braces)
{
    const struct session *session = asking->survey->session;
    const struct backend *owner = candidates->owner;
    struct plan_counter unknown = {
        .counter = {.size = sizeof unknown.counter,
                    .name = name,
                    .unavailable = "none of the backends that work here has it"}};
    int rc = 0;

    if (!owner && candidates->refusal.message[0])
        return fail(asking->error, -EINVAL, "event '%s': %s", name, candidates->refusal.message);
    if (!candidates->all.count)
        return session->backend_missing ? ask_for(asking, &unknown, name, 0)
                                        : fail_unknown_event(session, name, asking->error);
    FOR_EACH (found, candidates->all) {
        bool is_news = !found->counter.unavailable ||
                       found->provider->device.kind != PMUX_DEVICE_OTHER || !owner;

        owner = owner ? owner : found->provider->backend;
        if (rc == 0 && is_news && found->provider->backend == owner)
            rc = ask_for(asking, found, name, braces);
    }
    return rc;
}

static int ask_event(void *context, const char *name, unsigned braces)
{
    struct asking *asking = context;
    const struct session *session = asking->survey->session;
    struct candidates candidates = {0};
    int rc;

    if (is_derived_name(name))
        return 0;
    /* The host's device goes first, since asking a CPU can read its large tables. */
    rc = find_candidates(session, name, true, &candidates, asking->error);
    if (rc == 0 && !candidates.owner)
        rc = find_candidates(session, name, false, &candidates, asking->error);
    if (rc == 0)
        rc = ask_candidates(asking, &candidates, name, braces);
    free(candidates.all.items);
    return rc;
}

/* ---- The survey ---- */

static int take_device(const struct pmux_sink *sink, const struct pmux_device *device)
{
    int rc = hardware_declare(sink->context, device);

    return rc < 0 ? rc : 0;
}

static int take_constant(const struct pmux_sink *sink, const char *device, const char *name,
                         double value)
{
    return hardware_set_constant(sink->context, device, name, value);
}

int survey_make(struct survey *survey, struct session *session, const struct request *request,
                enum selection_mode mode, struct arena *memory, struct pmux_error *error)
{
    struct pmux_sink sink = {
        .context = &survey->hardware, .device = take_device, .constant = take_constant};
    struct asking asking = {.survey = survey, .error = error};
    int rc;

    *survey = (struct survey){.session = session, .memory = memory};
    survey->model = (struct model){.session = session,
                                   .request = request,
                                   .hardware = &survey->hardware,
                                   .source = {.context = survey, .find = find, .suggest = suggest},
                                   .reasons = &survey->reasons,
                                   .planning = true};
    if (hardware_device(&survey->hardware, "") < 0 || plan_declare_machine(session, &sink) < 0)
        return fail_memory(error);
    if ((rc = model_open(&survey->model, error)) < 0 ||
        (rc = selection_make(&survey->model, mode, &survey->selection, error)) < 0)
        return rc;
    FOR_EACH (list, survey->selection.events) {
        if ((rc = event_list_split(*list, ask_event, &asking, error)) < 0)
            return rc;
        asking.brace_base += asking.brace_count;
    }
    return memory->failed ? fail_memory(error) : 0;
}

void survey_free(struct survey *survey)
{
    selection_free(&survey->selection);
    model_free(&survey->model);
    hardware_free(&survey->hardware);
    map_free(&survey->reasons.texts);
    map_free(&survey->keys);
    free(survey->by_key.items);
    free(survey->counters.items);
    free(survey->spellings.items);
    free(survey->asked.items);
}
