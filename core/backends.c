/* Chooses and opens a session's backends. */
#include "core/session.h"

#include "core/later_names.h"

#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#define HOST_BACKEND "linux"

enum { DEVICE_LIMIT = 4096, INSTANCE_LIMIT = 1 << 16 };

static bool same_text(const char *a, const char *b)
{
    return strcmp(or_empty(a), or_empty(b)) == 0;
}

static int catalog_failure(const struct catalog *catalog, struct pmux_error *error)
{
    return catalog->failure ? fail(error, catalog->failure, "%s", catalog->failure_text.message)
                            : 0;
}

/* One PMU is left to one backend, since each plans as if it had all the counters. */
static int add_provider(struct session *session, struct provider *provider)
{
    FOR_EACH (other, session->providers) {
        if (provider->device.kind != PMUX_DEVICE_CPU || (*other)->device.kind != PMUX_DEVICE_CPU ||
            !same_text((*other)->device.name, provider->device.name) ||
            (session->for_reports && !same_text((*other)->device.id, provider->device.id)))
            continue;
        if (!(*other)->backend->fit.fits && provider->backend->fit.fits)
            *other = provider;
        return 0;
    }
    return ARRAY_PUSH(session->providers, provider) ? 0 : -ENOMEM;
}

static int add_providers(struct session *session, struct backend *backend, struct pmux_error *error)
{
    const struct pmux_device *handle;

    for (size_t i = 0; i < DEVICE_LIMIT && (handle = backend->calls.device(backend->self, i));
         i++) {
        struct provider *provider = ARENA_NEW(&session->memory, struct provider, 1);

        if (!provider)
            return fail_memory(error);
        *provider = (struct provider){.backend = backend, .handle = handle};
        adopt(&provider->device, sizeof provider->device, handle);
        provider->device.size = sizeof provider->device;
        provider->device.name = or_empty(provider->device.name);
        if (add_provider(session, provider) < 0)
            return fail_memory(error);
    }
    return 0;
}

static int find_devices(struct backend *backend, struct pmux_error *error)
{
    struct pmux_discover_extension discovery = backend->discovery;

    backend->discovery.discover = NULL;
    fail(error, 0, "it gives no reason");
    return discovery.discover ? discovery.discover(backend->self, error) : 0;
}

int session_discover(struct session *session, struct backend *backend, struct pmux_error *error)
{
    int rc;

    if (!backend->discovery.discover)
        return 0;
    if (backend->calls.role == PMUX_ROLE_ACCELERATOR &&
        (rc = session_add_definitions(session, "accelerator", NULL, error)) < 0)
        return rc;
    rc = find_devices(backend, error);
    return rc < 0 ? rc : add_providers(session, backend, error);
}

static int start_backend(struct session *session, struct backend *backend, struct pmux_error *error)
{
    struct pmux_open_request request = {sizeof request, session->target_kind, session->request.smt,
                                        backend->cpu, backend->gpu};
    const char *path = NULL;
    int rc = loader_find(&session->modules, "backends", backend->name, &path, error);

    if (rc == 0)
        rc = loader_open_backend(&session->host, path, &backend->calls, error);
    if (rc == 0)
        rc = session_add_definitions(session, backend->name, path, error);
    if (rc < 0)
        return rc;
    adopt_extension(&backend->calls, PMUX_EXTENSION_FIT, &backend->fit, sizeof backend->fit);
    adopt_extension(&backend->calls, PMUX_EXTENSION_TRACE, &backend->trace, sizeof backend->trace);
    adopt_extension(&backend->calls, PMUX_EXTENSION_SAMPLE, &backend->sample,
                    sizeof backend->sample);
    adopt_extension(&backend->calls, PMUX_EXTENSION_WAIT, &backend->wait, sizeof backend->wait);
    adopt_extension(&backend->calls, PMUX_EXTENSION_DISCOVER, &backend->discovery,
                    sizeof backend->discovery);
    backend->is_addition =
        backend->calls.role == PMUX_ROLE_ACCELERATOR || !backend_has_sets(&backend->calls);
    fail(error, 0, "it gives no reason");
    rc = backend->calls.open(&session->host, &request, &backend->self, error);
    backend->is_deferred = rc >= 0 && session->takes_late_devices && backend->discovery.discover &&
                           !backend->calls.device(backend->self, 0);
    if (rc >= 0 && !backend->is_deferred && (rc = find_devices(backend, error)) < 0)
        backend->calls.close(backend->self);
    if (rc >= 0 && !backend->is_deferred && backend->calls.role == PMUX_ROLE_ACCELERATOR)
        rc = session_add_definitions(session, "accelerator", NULL, error);
    return rc < 0 ? rc : 0;
}

/* A backend that cannot work is no failure here: it is kept with its reason. */
static int open_backend(struct session *session, const char *name, const char *cpu, const char *gpu,
                        struct backend **out, struct pmux_error *error)
{
    struct backend *backend;
    int rc;

    FOR_EACH (known, session->backends) {
        *out = *known;
        if (same_text((*known)->name, name) && same_text((*known)->cpu, cpu) &&
            same_text((*known)->gpu, gpu))
            return 0;
    }
    backend = ARENA_NEW(&session->memory, struct backend, 1);
    if (!backend || !ARRAY_PUSH(session->backends, backend))
        return fail_memory(error);
    *backend = (struct backend){.name = name,
                                .session = session,
                                .failure = "out of memory",
                                .cpu = arena_strdup(&session->memory, cpu),
                                .gpu = arena_strdup(&session->memory, gpu)};
    *out = backend;
    rc = session->memory.failed ? fail_memory(error) : start_backend(session, backend, error);
    if (rc == 0) {
        backend->failure = NULL;
        rc = add_providers(session, backend, error);
    } else if (rc != -ENOMEM) {
        const char *reason = arena_strdup(&session->memory, error->message);

        backend->failure = reason ? reason : backend->failure;
        rc = reason ? 0 : fail_memory(error);
    }
    return rc < 0 ? rc : catalog_failure(session->catalog, error);
}

static int read_defaults(struct session *session, struct pmux_error *error)
{
    return defaults_read(&session->defaults, &session->modules, session->configs, error);
}

static bool is_model_asked(const struct request *request, const struct default_backend *entry)
{
    return (entry->models == PMUX_DEVICE_CPU && request->cpu) ||
           (entry->models == PMUX_DEVICE_GPU && request->gpu);
}

static bool suits_machine(struct session *session, const struct default_backend *entry)
{
    struct utsname system;

    if (entry->arch && (uname(&system) < 0 || !same_text(system.machine, entry->arch)))
        return false;
    if (!entry->paths)
        return entry->arch || entry->models == PMUX_DEVICE_OTHER;
    YAML_EACH (path, entry->paths) {
        int descriptor = session->host.open_file(&session->host, or_empty(path->text));

        if (descriptor >= 0) {
            close(descriptor);
            return true;
        }
    }
    if (entry->absent && session->request.metrics.count)
        host_log(&session->host, PMUX_LEVEL_INFO, "%s", entry->absent);
    return false;
}

/* A program's regions never trace. That is news only if the program itself asked for it. */
static void tell_failure(struct session *session, const struct backend *backend,
                         enum pmux_level level)
{
    bool is_asked = level == PMUX_LEVEL_WARNING && !session->request.is_handed_over;

    if (session->target_kind == PMUX_TARGET_THREAD && backend->is_addition && !is_asked)
        level = PMUX_LEVEL_DEBUG;
    if (backend->failure)
        host_log(&session->host, level, "backend %s: %s", backend->name, backend->failure);
}

static int open_defaults(struct session *session, struct pmux_error *error)
{
    const struct request *request = &session->request;
    int rc = read_defaults(session, error);

    if (rc < 0)
        return rc;
    FOR_EACH (entry, session->defaults.all) {
        bool is_model = is_model_asked(request, entry);
        struct backend *backend;

        /* Beside backends that were chosen, only the CPU's backends are added. */
        if (entry->models == PMUX_DEVICE_GPU && request->backends.count)
            continue;
        if (!is_model && !suits_machine(session, entry))
            continue;
        rc = open_backend(session, entry->name, request->cpu, request->gpu, &backend, error);
        if (rc < 0)
            return rc;
        tell_failure(session, backend, is_model ? PMUX_LEVEL_DEBUG : PMUX_LEVEL_INFO);
    }
    return 0;
}

static bool has_model(const struct session *session, enum pmux_device_kind kind)
{
    FOR_EACH (provider, session->providers)
        if ((*provider)->device.kind == kind && (*provider)->device.id)
            return true;
    return false;
}

/* Accelerators are measured beside the host. Their backends do not open for a program's regions. */
static bool needs_defaults(const struct session *session)
{
    bool any = !session->request.backends.count || session->target_kind == PMUX_TARGET_THREAD;

    FOR_EACH (backend, session->backends) {
        if (!(*backend)->failure && !(*backend)->is_addition)
            return false;
        any |= !(*backend)->failure;
    }
    return any;
}

static int check_models(const struct session *session, struct pmux_error *error)
{
    const struct request *request = &session->request;

    if (session->target_kind != PMUX_TARGET_NONE)
        return 0;
    if (request->cpu && !has_model(session, PMUX_DEVICE_CPU) && !needs_defaults(session))
        return fail(error, -EINVAL,
                    "none of the chosen backends knows the CPU '%s'; add its own with -b",
                    request->cpu);
    if (request->cpu && !has_model(session, PMUX_DEVICE_CPU))
        return fail(error, -EINVAL,
                    "no backend knows the CPU '%s'; give an id, as `pmux list` shows it on that "
                    "machine, or a name from %s/*/cpu-names.yaml",
                    request->cpu, session->configs);
    if (request->gpu && !has_model(session, PMUX_DEVICE_GPU))
        return fail(error, -EINVAL, "no backend knows the GPU '%s'", request->gpu);
    return 0;
}

int session_open_backends(struct session *session, enum pmux_target_kind target_kind,
                          struct pmux_error *error)
{
    const struct request *request = &session->request;
    struct backend *backend;
    int rc = 0;

    session->target_kind = target_kind;
    machine_read(&session->host, &session->machine);
    if (target_kind == PMUX_TARGET_NONE &&
        (rc = session_add_definitions(session, "accelerator", NULL, error)) < 0)
        return rc;
    FOR_EACH (name, request->backends) {
        if ((rc = open_backend(session, *name, request->cpu, request->gpu, &backend, error)) < 0)
            return rc;
        tell_failure(session, backend, PMUX_LEVEL_WARNING);
        session->backend_missing |= backend->failure != NULL;
    }
    if (needs_defaults(session) && (rc = open_defaults(session, error)) < 0)
        return rc;
    FOR_EACH (opened, session->backends)
        if (!(*opened)->failure)
            return check_models(session, error);
    return fail(error, -ENODEV, "no backend works here");
}

static int add_default_definitions(struct session *session, struct pmux_error *error)
{
    int rc = session_add_definitions(session, "accelerator", NULL, error);

    FOR_EACH (entry, session->defaults.all)
        if (rc == 0)
            rc = session_add_definitions(session, entry->name, NULL, error);
    return rc;
}

int session_open_model(struct session *session, const struct pmux_device *device,
                       struct pmux_error *error)
{
    const char *cpu = device->kind == PMUX_DEVICE_CPU ? device->id : NULL;
    const char *gpu = device->kind == PMUX_DEVICE_GPU ? device->id : NULL;
    struct backend *backend;
    int rc = read_defaults(session, error);

    if (rc == 0 && !session->for_reports) {
        session->for_reports = true;
        rc = add_default_definitions(session, error);
        for (size_t i = 0; i < session->request.backends.count && rc == 0; i++)
            rc = open_backend(session, session->request.backends.items[i], session->request.cpu,
                              session->request.gpu, &backend, error);
    }
    if (rc < 0)
        return rc;
    /* A device without a model is left to the operating system's backend. */
    FOR_EACH (entry, session->defaults.all) {
        if (entry->models != (cpu || gpu ? device->kind : PMUX_DEVICE_OTHER))
            continue;
        rc = open_backend(session, entry->name, cpu, gpu, &backend, error);
        if (rc < 0 || !backend->failure)
            return rc;
    }
    return cpu || gpu ? -ENODEV : 0;
}

static bool has_cpu(const struct session *session, const struct backend *backend)
{
    FOR_EACH (provider, session->providers)
        if ((*provider)->backend == backend && (*provider)->device.kind == PMUX_DEVICE_CPU)
            return true;
    return false;
}

/* A CPU's backend is not asked, since that can read its large tables. */
static bool is_taken_from(const struct backend *host, const char *name)
{
    const struct pmux_counter *handle;
    struct pmux_error ignored;

    FOR_EACH (provider, host->session->providers) {
        const struct backend *other = (*provider)->backend;

        if (other != host && !has_cpu(host->session, other) &&
            other->calls.describe(other->self, (*provider)->handle, name, &handle, &ignored) == 0)
            return true;
    }
    return false;
}

/* What the backend itself calls the counter, or NULL if the name is not for it. */
static const char *name_for(const struct backend *backend, const char *name)
{
    const char *bare = after_builtin_prefix(name);
    bool is_host = same_text(backend->name, HOST_BACKEND);

    if (bare && is_later_host_name(bare))
        return is_host && is_taken_from(backend, bare) ? bare : NULL;
    return is_host && is_later_host_name(name) && is_taken_from(backend, name) ? NULL : name;
}

int session_describe(const struct provider *provider, const char *name,
                     const struct pmux_counter **handle, struct pmux_counter *counter,
                     struct pmux_error *error)
{
    const struct backend *backend = provider->backend;
    const char *own_name = name_for(backend, name);
    int rc;

    error->message[0] = '\0';
    if (!own_name)
        return -ENOENT;
    rc = backend->calls.describe(backend->self, provider->handle, own_name, handle, error);
    if (backend->session->catalog->failure)
        return catalog_failure(backend->session->catalog, error);
    if (rc < 0)
        return rc == -ENOENT || error->message[0] ? rc : fail(error, rc, "%s", strerror(-rc));
    if (!adopt(counter, sizeof *counter, *handle) || counter->instances > INSTANCE_LIMIT)
        return fail(error, -EPROTO, "backend %s describes '%s' wrongly", backend->name, name);
    counter->size = sizeof *counter;
    if (!counter->name || own_name != name)
        counter->name = name;
    /* Or a saved run would take it for the counter of the bare name. */
    if (own_name != name)
        counter->encoding = NULL;
    return 0;
}

int session_constants(const struct provider *provider, pmux_constant_visitor *visit, void *context)
{
    struct pmux_constants_extension extension;

    adopt_extension(&provider->backend->calls, PMUX_EXTENSION_CONSTANTS, &extension,
                    sizeof extension);
    return extension.constants
               ? extension.constants(provider->backend->self, provider->handle, visit, context)
               : 0;
}
