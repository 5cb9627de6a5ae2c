#include "core/regions/library/process.h"

#include "core/regions/handover.h"
#include "core/regions/library/destination.h"
#include "core/regions/library/linkage.h"
#include "core/regions/library/shelter.h"
#include "core/regions/library/ticks.h"
#include "lib/support/escape.h"
#include "lib/support/name.h"
#include "lib/support/window.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <wchar.h>

enum { NOTE_LIMIT = 100 };

struct process process;

int process_make_store(struct pmux_error *error)
{
    if (process.store.header || process.is_under_stat)
        return 0;
    if (shared_memory_make(&process.memory, store_size()) < 0)
        return fail_errno(error, "cannot map the memory for regions");
    process.store = store_in(&process.memory);
    process.store.header->magic = STORE_MAGIC;
    process.owner = getpid();
    process.early_stderr = descriptor_identity(STDERR_FILENO);
    return 0;
}

static const char *address_of_stat(void)
{
    const char *address = secure_getenv(HANDOVER_VARIABLE);

    return address && *address ? address : NULL;
}

static int join_store(struct pmux_error *error)
{
    const char *address = address_of_stat();
    int rc;

    if (process.is_under_stat && process.store.header)
        return 0;
    process.is_under_stat = true;
    shared_memory_close(&process.memory);
    rc = handover_join(or_empty(address), &process.memory, error);
    process.store = store_in(&process.memory);
    process.owner = shared_memory_owner(or_empty(address));
    return rc;
}

void process_reach_store(struct pmux_error *error)
{
    if (process.state != STATE_UNDECIDED)
        return;
    if (address_of_stat())
        join_store(error);
    else if (settings_are_in_environment())
        process_make_store(error);
}

store_ref process_store_text(const char *text, const char **copy)
{
    int number = text ? map_add_text(&process.texts, text) : -1;

    if (number < 0 || !ARRAY_EXTEND(process.text_refs, (size_t)number + 1))
        return 0;
    if (copy)
        *copy = process.texts.entries.items[number].key;
    if (!process.text_refs.items[number])
        process.text_refs.items[number] = store_add_text(&process.store, text);
    return process.text_refs.items[number];
}

void process_note(enum pmux_level level, const char *text)
{
    size_t count = process.notes.entries.count;

    if (process.store.header && count <= NOTE_LIMIT &&
        map_add_text(&process.notes, text) == (int)count)
        store_add_note(&process.store, level,
                       count < NOTE_LIMIT ? text : "further notes on regions are left out");
}

void process_keep_session_notes(void)
{
    enum pmux_level level;
    const char *text;

    for (; (text = notes_get(&process.session->notes, process.session_notes, &level));
         process.session_notes++)
        process_note(level, text);
}

bool process_is_silent(void)
{
    return name_equal(or_empty(process.settings.values[SETTING_FORMAT]), "none");
}

bool process_has_stderr(void)
{
    return descriptor_is(STDERR_FILENO, process.early_stderr) ||
           descriptor_is(STDERR_FILENO, process.later_stderr) || isatty(STDERR_FILENO);
}

static ssize_t write_to_descriptor(void *unused, const char *bytes, size_t size)
{
    ssize_t written = write(STDERR_FILENO, bytes, size);

    (void)unused;
    return written < 0 ? 0 : written;
}

FILE *process_open_stderr(void)
{
    if (fwide(stderr, 0) <= 0)
        return stderr;
    fflush(stderr);
    return fopencookie(NULL, "w", (cookie_io_functions_t){.write = write_to_descriptor});
}

void process_close_stderr(FILE *stream)
{
    if (stream != stderr)
        fclose(stream);
}

void process_complain(const char *what, const struct pmux_error *error)
{
    FILE *stream = process_has_stderr() ? process_open_stderr() : NULL;
    struct buffer line = {0};

    if (!stream)
        return;
    escape_terminal(&line, error->message);
    fprintf(stream, "pmux: %s: %s\n", what, buffer_text(&line));
    buffer_free(&line);
    process_close_stderr(stream);
}

static bool add_groups(bool of_thread)
{
    bool complete = true;

    FOR_EACH (group, process.plan.groups) {
        if (group->pass != process.pass || group->scope == PMUX_SCOPE_DISPATCH ||
            (group->scope == PMUX_SCOPE_THREAD) != of_thread)
            continue;
        complete &= ARRAY_PUSH(process.groups, group);
        for (uint32_t i = 0; i < group->group.counter_count; i++) {
            const struct pmux_counter *counter = &group->counters[i]->counter;

            for (uint32_t instance = 0; instance < counter_reading_count(counter); instance++)
                complete &= ARRAY_PUSH(process.columns, counter);
        }
    }
    return complete;
}

static struct stored_series store_counter(const struct plan_group *group,
                                          const struct pmux_counter *counter)
{
    return (struct stored_series){
        .group = group->number,
        .type = counter->type,
        .kind = counter->kind,
        .scope = counter->scope,
        .flags = counter->flags,
        .instances = counter->instances,
        .scale = counter->scale,
        .device = process_store_text(group->provider->device.name, NULL),
        .name = process_store_text(counter->name, NULL),
        .description = process_store_text(counter->description, NULL),
        .unit = process_store_text(counter->unit, NULL),
        .shape = process_store_text(counter->shape, NULL),
        .encoding = process_store_text(counter->encoding, NULL),
        .modifiers = process_store_text(counter->modifiers, NULL),
    };
}

static int store_layout(struct pmux_error *error)
{
    size_t count = process.columns.count;
    struct layout_block *layout;

    if (count > COLUMN_LIMIT)
        return fail(error, -E2BIG, "regions take at most %d counters", COLUMN_LIMIT);
    layout = store_reserve(&process.store, sizeof *layout + count * sizeof *layout->series);
    if (!layout)
        return fail(error, -ENOSPC, "the memory for regions is full");
    layout->ns_per_tick = ticks_ns_each();
    FOR_EACH (group, process.groups) {
        for (uint32_t i = 0; i < (*group)->group.counter_count; i++) {
            const struct pmux_counter *counter = &(*group)->counters[i]->counter;
            struct stored_series series = store_counter(*group, counter);

            for (; series.instance < counter_reading_count(counter); series.instance++)
                layout->series[layout->count++] = series;
        }
    }
    process.layout = store_publish(&process.store, &layout->block, BLOCK_LAYOUT);
    return 0;
}

/* A region can be that range, and its spans then say when the window was open. */
static bool window_is_a_range(const struct pmux_host *host, struct pmux_error *error)
{
    const char *text = host->option(host, WINDOW_OPTION);
    struct window window;

    return text && window_parse(&window, text, error) == 0 && window.range;
}

static void *find_shared(void *unused, const char *name, size_t size)
{
    (void)unused;
    return size < STORE_BYTES ? store_find_shared(&process.store, name, size) : NULL;
}

static int make_plan(const struct request *request, struct pmux_error *error)
{
    const struct pmux_host *host;
    bool complete;
    int rc = session_open(request, &process.session, error);

    if (rc == 0 && process.is_under_stat)
        process.session->shared_memory.find = find_shared;
    if (rc == 0)
        rc = session_open_backends(process.session, PMUX_TARGET_THREAD, error);
    if (rc == 0)
        rc = plan_build(process.session, &process.session->request, process.is_under_stat,
                        &process.plan, error);
    if (rc < 0)
        return rc;
    host = &process.session->host;
    process.wants_spans = host->option(host, "spans");
    if (window_is_a_range(host, error)) {
        process.wants_spans = true;
        process.tell_window = (window_edge_listener *)dlsym(RTLD_DEFAULT, WINDOW_EDGE_SYMBOL);
        dlerror(); /* or the program would find a failure as its own */
    }
    complete = add_groups(true);
    process.thread_group_count = process.groups.count;
    return complete && add_groups(false) ? store_layout(error) : fail_memory(error);
}

static int join_stat(struct request *request, struct pmux_error *error)
{
    struct stat status;
    int rc = join_store(error);

    if (rc == 0)
        rc = handover_read(&process.store, request, &process.pass, &process.settings.memory, error);
    /* `pmux stat` has emptied a pipe, or it is the program's own input. */
    FOR_EACH (config, request->configs)
        if (rc == 0 && (strncmp(*config, "/dev/fd/", strlen("/dev/fd/")) == 0 ||
                        (stat(*config, &status) == 0 && !S_ISREG(status.st_mode))))
            rc = fail(error, -ESPIPE, "%s cannot be read again; give -c a file", *config);
    return rc;
}

static int stand_alone(struct request *request, struct pmux_error *error)
{
    char *folder = getcwd(NULL, 0);
    int rc = settings_resolve(&process.settings, request, error);

    process.folder = arena_strdup(&process.settings.memory, folder);
    free(folder);
    return rc < 0 ? rc : process_make_store(error);
}

static void give_up(int rc)
{
    struct pmux_error note;

    process.failure = rc;
    fail(&note, rc, "regions are not counted: %s", process.failure_text.message);
    if (process.is_under_stat && process.store.header)
        process_note(PMUX_LEVEL_WARNING, note.message);
    else if (!process_is_silent())
        process_complain("regions are not counted", &process.failure_text);
}

static int start_counting(void *unused, struct pmux_error *error)
{
    bool has_stat = process.is_under_stat || address_of_stat();
    struct request request = {0};
    uint64_t began_ns = own_cpu_ns();
    int rc = has_stat ? join_stat(&request, error) : stand_alone(&request, error);

    (void)unused;
    if (rc == 0)
        rc = linkage_find_installation(has_stat ? process.owner : 0, error);
    if (rc == 0)
        rc = make_plan(&request, error);
    if (rc == 0 && !has_stat)
        destination_prepare();
    if (rc < 0)
        give_up(rc);
    request_free(&request);
    if (process.store.header)
        process.store.header->set_up_ns += own_cpu_ns() - began_ns;
    return rc;
}

int process_start(struct pmux_error *error)
{
    if (process.state == STATE_UNDECIDED) {
        bool is_wanted =
            process.is_under_stat || address_of_stat() || settings_are_in_environment();

        process.state = is_wanted ? STATE_WANTED : STATE_OFF;
    }
    if (process.state == STATE_WANTED) {
        int rc;

        process.later_stderr = descriptor_identity(STDERR_FILENO);
        rc = shelter_run(start_counting, NULL, &process.failure_text);
        if (rc < 0 && !process.failure)
            give_up(rc);
        process.state = rc < 0 ? STATE_FAILED : STATE_COUNTING;
    }
    if (process.failure)
        *error = process.failure_text;
    return process.failure;
}
