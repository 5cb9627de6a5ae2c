#include "cli/check/contract.h"

#include "core/model/derived.h"

#include <ctype.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum { DEVICE_LIMIT = 4096, LISTED_LIMIT = 400, STOP = 7 };

#define NEED_INSTANCE(trial)                                                                       \
    if (!(trial)->is_open)                                                                         \
    return SKIP("the backend is not open")

static int check_table(struct trial *trial, struct pmux_error *detail)
{
    struct pmux_backend calls;
    int rc = loader_open_backend(&trial->session->host, trial->path, &calls, detail);

    if (rc < 0)
        return rc;
    trial->calls = calls;
    if (dlopen("libpmux.so.1", RTLD_NOW | RTLD_NOLOAD))
        return BREACH("it links to libpmux, and must use only the host's table");
    return session_add_definitions(trial->session, calls.name, trial->path, detail);
}

static int check_extensions(struct trial *trial, struct pmux_error *detail)
{
    static const char *const with_one_call[] = {PMUX_EXTENSION_FIT, PMUX_EXTENSION_CONSTANTS,
                                                PMUX_EXTENSION_DIAGNOSE, PMUX_EXTENSION_DISCOVER};
    static const char *const recording[] = {PMUX_EXTENSION_TRACE, PMUX_EXTENSION_SAMPLE,
                                            PMUX_EXTENSION_WAIT};
    struct pmux_record_extension records;
    struct pmux_fit_extension simple; /* they all begin alike */

    if (!trial->calls.open)
        return SKIP("it did not load");
    if (adopt_extension(&trial->calls, "pmux.unheard-of/1", &simple, sizeof simple))
        return BREACH("it gives a table for an extension that it cannot know");
    for (size_t i = 0; i < COUNT_OF(with_one_call); i++)
        if (adopt_extension(&trial->calls, with_one_call[i], &simple, sizeof simple) &&
            !simple.fits)
            return BREACH("the table of %s lacks its size or its call", with_one_call[i]);
    for (size_t i = 0; i < COUNT_OF(recording); i++)
        if (adopt_extension(&trial->calls, recording[i], &records, sizeof records) &&
            (!records.begin || !records.end))
            return BREACH("the table of %s lacks its size, `begin` or `end`", recording[i]);
    return CHECK_PASSED;
}

static int open_instance(struct trial *trial, void **self, struct pmux_error *detail)
{
    const struct request *given = &trial->session->request;
    struct pmux_open_request request = {sizeof request,
                                        trial->is_model ? PMUX_TARGET_NONE : PMUX_TARGET_COMMAND,
                                        given->smt, given->cpu, given->gpu};
    struct pmux_discover_extension late;
    int rc;

    detail->message[0] = '\0';
    rc = trial->calls.open(&trial->session->host, &request, self, detail);
    adopt_extension(&trial->calls, PMUX_EXTENSION_DISCOVER, &late, sizeof late);
    if (rc == 0 && late.discover && (rc = late.discover(*self, detail)) != 0)
        trial->calls.close(*self);
    return rc;
}

static int check_open(struct trial *trial, struct pmux_error *detail)
{
    void *second;
    int rc;

    if (!trial->calls.open)
        return SKIP("it did not load");
    trial->is_model = trial->session->request.cpu || trial->session->request.gpu;
    if ((rc = open_instance(trial, &trial->self, detail)) > 0)
        return BREACH("`open` returned %d, which is neither 0 nor a negative errno", rc);
    if (rc < 0)
        return detail->message[0] ? CHECK_SKIPPED : BREACH("`open` failed without a message");
    trial->is_open = true;
    if (open_instance(trial, &second, detail) != 0)
        return BREACH("a second instance does not open beside the first: %s", detail->message);
    trial->calls.close(second);
    return CHECK_PASSED;
}

static int check_devices(struct trial *trial, struct pmux_error *detail)
{
    const struct pmux_device *handle;

    NEED_INSTANCE(trial);
    for (size_t i = 0; (handle = trial->calls.device(trial->self, i)); i++) {
        struct pmux_device device;
        struct cpulist cpus;

        if (i == DEVICE_LIMIT)
            return BREACH("`device` never returns NULL");
        adopt(&device, sizeof device, handle);
        if (!device.name || device.kind > PMUX_DEVICE_GPU)
            return BREACH("device %zu lacks its size or its name, or is of an unknown kind", i);
        if (device.cpus && !cpulist_parse(&cpus, device.cpus))
            return BREACH("the CPUs of device '%s' are no list such as 0-3,8", device.name);
        FOR_EACH (other, trial->devices)
            if (strcmp((*other)->name, device.name) == 0)
                return BREACH("two devices are named '%s'", device.name);
        if (!ARRAY_PUSH(trial->devices, handle))
            return fail_memory(detail);
    }
    return trial->devices.count ? CHECK_PASSED : SKIP("it has no device before a run");
}

static uint64_t product_of(const char *shape)
{
    uint64_t product = 1;

    while ((shape = strchr(shape, '=')))
        product *= strtoull(++shape, NULL, 10);
    return product;
}

static int check_counter(const struct pmux_counter *given, struct pmux_error *detail)
{
    struct pmux_counter counter;

    adopt(&counter, sizeof counter, given);
    if (!counter.name)
        return BREACH("a counter lacks its size or its name");
    if (is_derived_name(counter.name))
        return BREACH("the name %s is reserved for a counter that pmux derives", counter.name);
    if (counter.type > PMUX_TYPE_F64 || counter.kind > PMUX_KIND_PEAK ||
        counter.scope > PMUX_SCOPE_DISPATCH)
        return BREACH("%s has an unknown type, kind or scope", counter.name);
    if (counter.shape && product_of(counter.shape) != (counter.instances ? counter.instances : 1))
        return BREACH("%s has %u instances, which is not the product of its shape, %s",
                      counter.name, counter.instances, counter.shape);
    return 0;
}

struct walk {
    struct trial *trial;
    const struct pmux_device *device;
    struct pmux_error *detail;
    size_t visits;
    int rc;
};

static int keep_counter(void *context, const struct pmux_counter *counter)
{
    struct walk *walk = context;
    struct trial *trial = walk->trial;

    if (walk->rc == 0 && (walk->rc = check_counter(counter, walk->detail)) == 0 &&
        walk->visits++ < LISTED_LIMIT &&
        !ARRAY_PUSH(trial->listed,
                    (struct listed){walk->device,
                                    or_empty(arena_strdup(&trial->memory, counter->name)), NULL}))
        walk->rc = fail_memory(walk->detail);
    return 0;
}

static int stop_at_once(void *visits, const struct pmux_counter *counter)
{
    (void)counter;
    ++*(size_t *)visits;
    return STOP;
}

static int check_list(struct trial *trial, struct pmux_error *detail)
{
    NEED_INSTANCE(trial);
    FOR_EACH (device, trial->devices) {
        struct walk walk = {trial, *device, detail, 0, 0};
        int rc = trial->calls.list(trial->self, *device, keep_counter, &walk);
        size_t visits = 0;

        if (walk.rc < 0 || rc != 0)
            return walk.rc < 0 ? walk.rc : BREACH("`list` returned %d", rc);
        rc = trial->calls.list(trial->self, *device, stop_at_once, &visits);
        if (walk.visits && (visits != 1 || rc != STOP))
            return BREACH("`list` does not stop, and return the result, when its visitor says so");
    }
    return trial->listed.count ? CHECK_PASSED : SKIP("it lists no counter");
}

static int describe_listed(struct trial *trial, struct listed *listed, struct pmux_error *detail)
{
    const struct pmux_counter *counter = NULL, *twin;
    char respelled[NAME_LIMIT + 1];
    int rc = trial->calls.describe(trial->self, listed->device, listed->name, &counter, detail);

    if (rc != 0 || !counter)
        return BREACH("`list` gives %s, but `describe` returns %d for it", listed->name, rc);
    if ((rc = check_counter(counter, detail)) < 0)
        return rc;
    listed->counter = counter;
    snprintf(respelled, sizeof respelled, "%s", listed->name);
    respelled[0] = (char)(islower((unsigned char)*respelled) ? toupper((unsigned char)*respelled)
                                                             : tolower((unsigned char)*respelled));
    if (trial->calls.describe(trial->self, listed->device, respelled, &twin, detail) != 0)
        return BREACH("`describe` knows %s but not %s: it must ignore case", listed->name,
                      respelled);
    return 0;
}

static int check_describe(struct trial *trial, struct pmux_error *detail)
{
    const struct pmux_counter *counter;
    int rc;

    NEED_INSTANCE(trial);
    FOR_EACH (device, trial->devices)
        if ((rc = trial->calls.describe(trial->self, *device, "no_such_counter_anywhere", &counter,
                                        detail)) != -ENOENT)
            return BREACH("`describe` returns %d for an unknown name, not -ENOENT", rc);
    FOR_EACH (listed, trial->listed)
        if ((rc = describe_listed(trial, listed, detail)) < 0)
            return rc;
    return trial->devices.count ? CHECK_PASSED : SKIP("it has no device before a run");
}

static int check_fit(struct trial *trial, struct pmux_error *detail)
{
    struct pmux_fit_extension fit;

    NEED_INSTANCE(trial);
    adopt_extension(&trial->calls, PMUX_EXTENSION_FIT, &fit, sizeof fit);
    if (!fit.fits)
        return SKIP("it has no such extension");
    for (size_t i = 1; i < trial->listed.count; i++) {
        const struct listed *a = &trial->listed.items[i - 1], *b = a + 1;
        const struct pmux_counter *counters[] = {a->counter, b->counter, a->counter};
        struct pmux_group forwards = {sizeof forwards, 2, a->device, counters};
        struct pmux_group backwards = {sizeof backwards, 2, a->device, counters + 1};
        int answer;

        if (a->device != b->device || !a->counter || !b->counter)
            continue;
        if ((answer = fit.fits(trial->self, &forwards)) != 0 && answer != 1)
            return BREACH("`fits` returned %d, which is neither 0 nor 1", answer);
        if (fit.fits(trial->self, &backwards) != answer)
            return BREACH("`fits` depends on the order of %s and %s", a->name, b->name);
    }
    return CHECK_PASSED;
}

static int check_finding(void *context, const struct pmux_finding *given)
{
    struct pmux_finding finding;

    adopt(&finding, sizeof finding, given);
    *(bool *)context &= finding.subject && finding.text && finding.level <= PMUX_LEVEL_ERROR;
    return 0;
}

static int check_diagnose(struct trial *trial, struct pmux_error *detail)
{
    struct pmux_diagnose_extension extension;
    bool sound = true;

    adopt_extension(&trial->calls, PMUX_EXTENSION_DIAGNOSE, &extension, sizeof extension);
    if (!extension.diagnose)
        return SKIP("it has no such extension");
    if (extension.diagnose(&trial->session->host, check_finding, &sound) != 0 || !sound)
        return BREACH("`diagnose` fails, or a finding lacks its size, subject or text");
    return CHECK_PASSED;
}

static int check_close(struct trial *trial, struct pmux_error *detail)
{
    NEED_INSTANCE(trial);
    trial->calls.close(trial->self);
    return CHECK_PASSED;
}

const struct check checks[CHECK_COUNT] = {{"table", check_table}, {"extensions", check_extensions},
                                          {"open", check_open},   {"devices", check_devices},
                                          {"list", check_list},   {"describe", check_describe},
                                          {"fit", check_fit},     {"sets", check_sets},
                                          {"trace", check_trace}, {"sample", check_sample},
                                          {"wait", check_wait},   {"diagnose", check_diagnose},
                                          {"close", check_close}};
