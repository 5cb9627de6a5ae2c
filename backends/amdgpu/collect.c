/* Runs each pass under rocprofv3, and joins their files after the last. */
#include "backends/amdgpu/amdgpu.h"

#include "backends/amdgpu/protocol.h"
#include "lib/amd_capture/table.h"
#include "lib/support/clock.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct recording {
    struct amdgpu *self;
    char folder[PATH_MAX]; /* empty if this pass does not use rocprofv3 */
    uint32_t pass;
    bool last;
    struct arena arena;
    ARRAY_OF(const char *) words;
};

#define ADD_WORDS(recording, ...)                                                                  \
    add_words(recording, (const char *const[]){__VA_ARGS__},                                       \
              COUNT_OF(((const char *const[]){__VA_ARGS__})))

/* A failure shows in arena.failed. */
static void add_words(struct recording *recording, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!ARRAY_PUSH(recording->words, words[i]))
            recording->arena.failed = true;
}

static size_t gpu_index(const struct amdgpu *self, const struct pmux_device *device)
{
    size_t index = 0;

    while (&self->gpus.items[index]->device != device)
        index++;
    return index;
}

static bool is_collected(const struct counter *counter)
{
    return counter->tool_name && !counter->public.unavailable;
}

static int expect_counters(struct recording *recording, const struct pmux_record_request *request,
                           struct pmux_error *error)
{
    struct amdgpu *self = recording->self;
    int rc = 0;

    for (uint32_t i = 0; i < request->group_count; i++) {
        const struct pmux_group *group = request->groups[i];
        size_t index = gpu_index(self, group->device);
        struct agent *agent = &self->capture.agents.items[index];
        enum power_state power = gpu_power_state(self, gpu_of(group->device));

        for (uint32_t j = 0; j < group->counter_count && rc >= 0; j++) {
            const struct counter *counter = (const struct counter *)group->counters[j];

            if (is_collected(counter))
                rc = capture_expect(&self->capture, (int)index, request->pass, counter->tool_name,
                                    &counter->public, error);
        }
        if (power == POWER_WRONG && agent->power != POWER_WRONG && request->run == 0)
            host_log(self->host, PMUX_LEVEL_WARNING,
                     "%s: most counters of %s read 0 unless power_dpm_force_performance_level is "
                     "profile_standard, so they are marked suspect. Fix: " POWER_FIX,
                     agent->name, agent->id);
        if (agent->power != POWER_WRONG)
            agent->power = power;
    }
    return rc;
}

/* Adds the pass's counters. One that not every GPU is to count names the GPUs that are. */
static int add_counters(struct recording *recording, struct pmux_error *error)
{
    const struct capture *capture = &recording->self->capture;

    for (uint32_t column = 0; column < capture->columns.count; column++) {
        const char *name = capture->columns.items[column].name;
        bool wanted[AGENT_LIMIT] = {0};
        size_t count = 0, gpus = recording->self->gpus.count;

        FOR_EACH (expectation, capture->expectations) {
            if (expectation->pass == recording->pass && expectation->column == column) {
                count += !wanted[expectation->agent];
                wanted[expectation->agent] = true;
            }
        }
        if (count && (*name == '-' || name[strcspn(name, " \t\n:'\"#")]))
            return fail(error, -EINVAL, "rocprofv3 cannot take \"%s\" as a counter's name", name);
        if (count == gpus)
            ADD_WORDS(recording, name);
        for (size_t gpu = 0; gpu < gpus && count < gpus; gpu++) {
            const char *word =
                wanted[gpu] ? arena_printf(&recording->arena, "%s:device=%zu", name, gpu) : NULL;

            if (word)
                ADD_WORDS(recording, word);
        }
    }
    return 0;
}

/* An accumulation, an extreme or one instance takes a derived counter in rocprofv3. */
static int define_derived(struct recording *recording, struct pmux_error *error)
{
    const struct capture *capture = &recording->self->capture;
    const char *path = arena_printf(&recording->arena, "%s/counters.yaml", recording->folder);
    struct map written = {0};
    FILE *file = NULL;

    FOR_EACH (expectation, capture->expectations) {
        const struct counter *counter = (const struct counter *)expectation->counter;
        const char *architecture = capture->agents.items[expectation->agent].id;
        char key[256];

        snprintf(key, sizeof key, "%s %s", architecture, counter->tool_name);
        if (!path || expectation->pass != recording->pass || !counter->expression ||
            map_find_text(&written, key) >= 0)
            continue;
        if (!file) {
            if (!(file = fopen(path, "we")))
                return fail_errno(error, "cannot write %s", path);
            fputs("rocprofiler-sdk:\n  counters-schema-version: 1\n  counters:\n", file);
            ADD_WORDS(recording, "-E", path);
        }
        recording->arena.failed |= map_add_text(&written, key) < 0;
        fprintf(file,
                "  - name: %s\n    description: For pmux\n    properties: []\n"
                "    definitions:\n    - architectures: [%s]\n      expression: '%s'\n",
                counter->tool_name, architecture, counter->expression);
    }
    map_free(&written);
    return file && (ferror(file) | fclose(file)) ? fail_errno(error, "cannot write %s", path) : 0;
}

static int wrap_command(struct recording *recording, const struct pmux_record_request *request,
                        bool counts, struct pmux_error *error)
{
    const struct pmux_launch *launch = request->launch;
    const struct pmux_host *host = recording->self->host;
    const struct tool *tool = &recording->self->tool;
    const char *kernels = host->option(host, "kernel");
    const char *temporary = secure_getenv("TMPDIR");
    char *folder = recording->folder;
    int rc;

    snprintf(folder, PATH_MAX, "%s/pmux-amdgpu-XXXXXX",
             temporary && *temporary == '/' ? temporary : "/tmp");
    if (!mkdtemp(folder)) {
        rc = fail_errno(error, "cannot make the folder %s", folder);
        *folder = '\0';
        return rc;
    }
    if ((rc = window_prepare(recording->self, request, counts, error)) < 0)
        return rc;
    ADD_WORDS(recording, tool->path);
    if (counts) {
        ADD_WORDS(recording, "--pmc");
        if ((rc = add_counters(recording, error)) < 0 ||
            (rc = define_derived(recording, error)) < 0)
            return rc;
    } else {
        ADD_WORDS(recording, "--kernel-trace", "--memory-copy-trace");
        if (tool->traces_host)
            ADD_WORDS(recording, "--hip-runtime-trace");
        if (tool->traces_host && !recording->self->window.is_gated)
            ADD_WORDS(recording, "--marker-trace");
        if (tool->traces_allocations)
            ADD_WORDS(recording, "--memory-allocation-trace");
        if ((rc = own_time_prepare(recording->self, launch, folder, error)) < 0)
            return rc;
    }
    /* Parentheses keep an expression that starts with '-' from being taken for an option. */
    if (counts && kernels && *kernels == '-')
        kernels = arena_printf(&recording->arena, "(%s)", kernels);
    if (counts && kernels)
        ADD_WORDS(recording, "--kernel-include-regex", kernels);
    ADD_WORDS(recording, "--output-format", "csv", "-d", folder, "-o", "%pid%", "--", NULL);
    if (recording->arena.failed || launch->wrap(launch, recording->words.items) < 0)
        return fail_memory(error);
    return 0;
}

static int start_capture(struct amdgpu *self, const struct pmux_record_request *request,
                         struct pmux_error *error)
{
    struct capture *capture = &self->capture;
    uint64_t boot_ns = rocm_now_ns();
    uint64_t now_ns = clock_now_ns();

    capture_free(capture);
    capture->keep = request->pass_count > 1 || request->group_count > 0;
    capture->is_live = true;
    capture->repeat = request->run;
    capture->clock_ahead_ns = boot_ns > now_ns ? boot_ns - now_ns : 0;
    FOR_EACH (gpu, self->gpus) {
        int index = capture_agent(capture, (*gpu)->node, (*gpu)->device.id, NULL, error);

        if (index < 0)
            return index;
        capture->agents.items[index].declared = true;
        capture->agents.items[index].left_out = (*gpu)->left_out;
    }
    return 0;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    remove(path);
    return 0;
}

static void free_recording(struct recording *recording)
{
    if (*recording->folder)
        nftw(recording->folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    shared_memory_close(&recording->self->window.gate);
    arena_free(&recording->arena);
    free(recording->words.items);
    free(recording);
}

static int begin(void *instance, const struct pmux_record_request *request, void **begun,
                 struct pmux_error *error)
{
    struct amdgpu *self = instance;
    struct recording *recording = calloc(1, sizeof *recording);

    if (!recording)
        return fail_memory(error);
    recording->self = self;
    recording->pass = request->pass;
    recording->last = request->pass + 1 >= request->pass_count;

    int rc = request->pass == 0 ? start_capture(self, request, error) : 0;
    size_t expected = self->capture.expectations.count;
    self->capture.sink = request->sink;
    if (rc == 0 && self->tool.path && request->launch) {
        rc = expect_counters(recording, request, error);

        bool counts = self->capture.expectations.count > expected;
        if (rc >= 0 && (counts || request->pass == 0))
            rc = wrap_command(recording, request, counts, error);
    } else if (rc == 0 && request->pass == 0 && request->run == 0) {
        host_log(self->host, PMUX_LEVEL_WARNING, "AMD GPU kernels are not traced: %s",
                 self->no_dispatches ? self->no_dispatches : "rocprofv3 must start the program");
    }
    if (rc < 0)
        free_recording(recording);
    else
        *begun = recording;
    return rc < 0 ? rc : 0;
}

static int finish(struct amdgpu *self, struct pmux_error *error)
{
    const char *pattern = self->host->option(self->host, "kernel");
    regex_t kernels;

    if (pattern && regcomp(&kernels, pattern, REG_EXTENDED | REG_NOSUB) != 0)
        return fail(error, -EINVAL, "--kernel %s is not a regular expression", pattern);
    self->capture.kernels = pattern ? &kernels : NULL;

    int rc = capture_finish(&self->capture, error);
    if (pattern)
        regfree(&kernels);
    capture_free(&self->capture);
    return rc;
}

static int attach(void *begun, const struct pmux_target *target, struct pmux_error *error)
{
    const struct recording *recording = begun;

    (void)target, (void)error;
    window_attach(recording->self);
    return 0;
}

static int read_pass(const struct recording *recording, struct pmux_error *error)
{
    struct amdgpu *self = recording->self;
    uint64_t before = self->capture.total;
    int rc;

    if (!window_settle(self, recording->pass, rocprofv3_probe(recording->folder)))
        return 0;
    if ((rc = rocprofv3_read(&self->capture, recording->folder, (int)recording->pass, error)) < 0)
        return rc;
    if (self->capture.total == before && (before || recording->pass == 0))
        host_log(self->host, PMUX_LEVEL_WARNING,
                 "rocprofv3 recorded no kernel dispatch in pass %u%s", recording->pass,
                 self->window.is_gated ? ", inside the window" : "");
    if (recording->pass > 0)
        return 0;
    window_choose_dispatches(self);
    return own_time_push(self, recording->folder, error);
}

static int end(void *begun, struct pmux_error *error)
{
    struct recording *recording = begun;
    int rc = *recording->folder ? read_pass(recording, error) : 0;

    if (rc >= 0 && recording->last)
        rc = finish(recording->self, error);
    free_recording(recording);
    return rc < 0 ? rc : 0;
}

const struct pmux_record_extension trace_extension = {
    .size = sizeof trace_extension, .begin = begin, .attach = attach, .end = end};
