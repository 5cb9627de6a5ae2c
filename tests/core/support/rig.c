#include "tests/core/support/rig.h"

#include <stdio.h>
#include <stdlib.h>

struct rig rig;

static int describe(void *self, const struct pmux_device *device, const char *name,
                    const struct pmux_counter **out, struct pmux_error *error)
{
    const char *own = name_equal(name, "also_e0") ? "e0" : name;
    bool is_denied = name_equal(name, "denied");
    size_t digits = strspn(own + 1, "0123456789");
    struct pmux_counter counter = {.size = sizeof counter};

    (void)self, (void)device, (void)error;
    if (!is_denied && ((*own | 0x20) != 'e' || !digits || digits > 2 || own[1 + digits]))
        return -ENOENT;
    counter.name = is_denied ? "denied" : arena_printf(&rig.session.memory, "e%s", own + 1);
    counter.encoding = counter.name;
    counter.unavailable = is_denied ? RIG_DENIAL : NULL;
    if (name_equal(name, RIG_OF_CORE))
        counter.scope = PMUX_SCOPE_CORE;
    if (name_equal(name, RIG_OF_DISPATCH))
        counter.scope = PMUX_SCOPE_DISPATCH;
    if (name_equal(name, RIG_REAL))
        counter.type = PMUX_TYPE_F64;
    *out = arena_copy(&rig.session.memory, &counter, 1, sizeof counter);
    return 0;
}

static int list(void *self, const struct pmux_device *device, pmux_counter_visitor *visit,
                void *context)
{
    (void)self, (void)device;
    return visit(context, &(struct pmux_counter){sizeof(struct pmux_counter), .name = "denied"});
}

static int fits(void *self, const struct pmux_group *group)
{
    (void)self;
    return group->counter_count <= rig.capacity;
}

static void write_log(const struct pmux_host *host, uint32_t level, const char *note)
{
    size_t used = strlen(rig.notes);

    (void)host, (void)level;
    snprintf(rig.notes + used, sizeof rig.notes - used, "%s\n", note);
}

static const char *option(const struct pmux_host *host, const char *key)
{
    (void)host, (void)key;
    return NULL;
}

struct pmux_device *rig_add_device(const char *name, enum pmux_device_kind kind, const char *id)
{
    struct provider *provider = &rig.providers[rig.session.providers.count];

    *provider = (struct provider){.backend = &rig.backend,
                                  .handle = &provider->device,
                                  .device = {.size = sizeof provider->device,
                                             .kind = kind,
                                             .flags = PMUX_DEVICE_MULTIPLEXES,
                                             .name = name,
                                             .id = id}};
    cr_assert(ARRAY_PUSH(rig.session.providers, provider));
    return &provider->device;
}

void rig_open(void)
{
    rig = (struct rig){.capacity = 4};
    rig.session.catalog = calloc(1, sizeof *rig.session.catalog);
    rig.session.host =
        (struct pmux_host){.size = sizeof rig.session.host, .log = write_log, .option = option};
    rig.backend = (struct backend){.name = "rig",
                                   .session = &rig.session,
                                   .calls = {.describe = describe, .list = list},
                                   .fit = {.fits = fits}};
    rig_add_device("cpu", PMUX_DEVICE_CPU, RIG_CPU);
}

void rig_close(void)
{
    survey_free(&rig.survey);
    plan_free(&rig.plan);
    request_free(&rig.session.request);
    catalog_free(rig.session.catalog);
    free((void *)rig.session.providers.items);
    arena_free(&rig.session.memory);
}

void rig_define(enum rank rank, const char *source, const char *yaml)
{
    struct root root = {.source = source, .rank = rank};

    root.path = write_file(text("%s.yaml", source), yaml);
    cr_assert_eq(catalog_add_root(rig.session.catalog, root, &rig.error), 0);
    if (rank == RANK_CONFIG)
        rig_ask(&rig.session.request.configs, root.path);
}

void rig_add_catalog(const char *source, const char *yaml)
{
    struct root root = {.source = source, .rank = RANK_USER};

    root.path = write_file(text("%s/index.yaml", source),
                           text("origin: somewhere\nmatch: {cpu: .*}\n%s", yaml));
    cr_assert_eq(catalog_add_root(rig.session.catalog, root, &rig.error), 0);
}

void rig_ask(struct strings *list, const char *item)
{
    cr_assert(ARRAY_PUSH(*list, item));
}

int rig_survey(const char *metrics, enum selection_mode mode)
{
    survey_free(&rig.survey);
    rig.session.request.metrics.count = 0;
    if (metrics)
        rig_ask(&rig.session.request.metrics, metrics);
    return survey_make(&rig.survey, &rig.session, &rig.session.request, mode, &rig.session.memory,
                       &rig.error);
}

const char *rig_selected(const char *metrics)
{
    const char *names = "";

    cr_assert_eq(rig_survey(metrics, SELECT_FOR_RUN), 0, "%s", rig.error.message);
    FOR_EACH (chosen, rig.survey.selection.metrics) {
        const char *device = rig.survey.hardware.devices.items[chosen->instance.device].name;

        names =
            text("%s%s%s%s%s", names, *names ? " " : "", chosen->name, *device ? "@" : "", device);
    }
    return names;
}
