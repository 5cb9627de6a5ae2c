/* The stage that every sample passes, live or imported: it follows each process's mappings, unwinds
 * stacks and names their frames. This file is its sink. */
#include "lib/plugin/entry.h"
#include "lib/support/stride.h"
#include "plugins/stages/symbols/naming.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/utsname.h>

struct stage {
    struct pmux_sink sink;
    pthread_mutex_t lock;
    int failure;
    struct naming naming;
};

static int take_record(const struct pmux_sink *sink, const struct pmux_record *given)
{
    struct stage *stage = sink->context;
    struct naming *naming = &stage->naming;
    struct pmux_record record;
    int rc;

    stride_copy(&record, sizeof record, given, given->size, 0);
    record.size = sizeof record;
    pthread_mutex_lock(&stage->lock);
    if (record.kind == PMUX_RECORD_MAPPING || record.kind == PMUX_RECORD_FORK ||
        record.kind == PMUX_RECORD_EXEC)
        rc = processes_take(&naming->processes, &record) ? 0 : -ENOMEM;
    else if (record.kind == PMUX_RECORD_SAMPLE || record.kind == PMUX_RECORD_WAIT)
        rc = naming_take(naming, &record);
    else
        rc = naming->next->record(naming->next, given);
    if (rc < 0 && !stage->failure)
        stage->failure = rc;
    pthread_mutex_unlock(&stage->lock);
    return rc;
}

static const struct pmux_sink *next_of(const struct pmux_sink *sink)
{
    return ((const struct stage *)sink->context)->naming.next;
}

static int pass_part(const struct pmux_sink *sink, const char *rank, const char *host)
{
    struct stage *stage = sink->context;
    int rc;

    pthread_mutex_lock(&stage->lock);
    rc = deferred_flush(&stage->naming.deferred, next_of(sink));
    pthread_mutex_unlock(&stage->lock);
    return rc < 0 ? rc : next_of(sink)->part(next_of(sink), rank, host);
}

static bool is_this_machine(const char *description)
{
    struct utsname system = {0};
    char ours[sizeof system];

    uname(&system);
    snprintf(ours, sizeof ours, "%s %s %s", system.sysname, system.release, system.machine);
    return strcmp(ours, description) == 0;
}

/* Only an importer gives a format. Its kernel is another, unless it then names this one. */
static int pass_fact(const struct pmux_sink *sink, const char *key, const char *value)
{
    struct stage *stage = sink->context;
    struct origin *origin = &stage->naming.processes.origin;

    pthread_mutex_lock(&stage->lock);
    if (strcmp(key, "format") == 0) {
        origin->is_imported = true;
        origin->is_this_kernel = false;
    } else if (origin->is_imported && strcmp(key, "machine") == 0) {
        origin->is_this_kernel = is_this_machine(value);
    }
    pthread_mutex_unlock(&stage->lock);
    return next_of(sink)->fact(next_of(sink), key, value);
}

static int pass_note(const struct pmux_sink *sink, uint32_t level, const char *text)
{
    return next_of(sink)->note(next_of(sink), level, text);
}

static int pass_device(const struct pmux_sink *sink, const struct pmux_device *device)
{
    return next_of(sink)->device(next_of(sink), device);
}

static int pass_constant(const struct pmux_sink *sink, const char *device, const char *name,
                         double value)
{
    return next_of(sink)->constant(next_of(sink), device, name, value);
}

static int pass_definitions(const struct pmux_sink *sink, const char *name, const char *text)
{
    return next_of(sink)->definitions(next_of(sink), name, text);
}

static int pass_series(const struct pmux_sink *sink, const struct pmux_series *series)
{
    return next_of(sink)->series(next_of(sink), series);
}

static int pass_row(const struct pmux_sink *sink, const struct pmux_row *row)
{
    return next_of(sink)->row(next_of(sink), row);
}

static int open_stage(const struct pmux_host *host, const struct pmux_sink *next,
                      const struct pmux_sink **sink, struct pmux_error *error)
{
    struct stage *stage = calloc(1, sizeof *stage);

    if (!stage)
        return fail_memory(error);
    stage->sink = (struct pmux_sink){
        .size = sizeof stage->sink,
        .context = stage,
        .part = pass_part,
        .fact = pass_fact,
        .note = pass_note,
        .device = pass_device,
        .constant = pass_constant,
        .definitions = pass_definitions,
        .series = pass_series,
        .row = pass_row,
        .record = take_record,
    };
    stage->naming.next = next;
    if (!processes_open(&stage->naming.processes, host)) {
        naming_free(&stage->naming);
        free(stage);
        return fail_memory(error);
    }
    pthread_mutex_init(&stage->lock, NULL);
    *sink = &stage->sink;
    return 0;
}

/* A failure that a call has returned is its caller's to explain. */
static int close_stage(const struct pmux_sink *sink, struct pmux_error *error)
{
    struct stage *stage = sink->context;
    int rc = stage->failure ? 0 : naming_finish(&stage->naming);

    if (rc == -ENOMEM || stage->failure == -ENOMEM)
        rc = fail_memory(error);
    else if (rc < 0)
        fail(error, rc, "cannot keep the samples: %s", strerror(-rc));
    naming_free(&stage->naming);
    pthread_mutex_destroy(&stage->lock);
    free(stage);
    return rc;
}

DEFINE_PLUGIN("symbols", "Stacks, functions and source lines of samples",
              EXTENSION(PMUX_EXTENSION_SYMBOLS, struct pmux_symbols_extension, open_stage,
                        close_stage))
