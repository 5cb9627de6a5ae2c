#include "core/analysis/staging.h"

#include <string.h>

static struct staging *staging_of(const struct pmux_sink *sink)
{
    return (struct staging *)sink;
}

static const struct pmux_sink *receiver(const struct staging *staging)
{
    return staging->stage ? staging->stage : staging->next;
}

static int open_stage(struct staging *staging)
{
    struct session *session = staging->session;
    const struct pmux_sink *stage;
    int rc = loader_open_plugin(&session->modules, "stages", "symbols", PMUX_EXTENSION_SYMBOLS,
                                &staging->calls, sizeof staging->calls, &staging->error);

    if (rc < 0 ||
        (rc = staging->calls.open(&session->host, staging->next, &stage, &staging->error)) < 0)
        return staging->failure = rc;
    staging->stage = stage;
    rc = stage->fact(stage, "format", staging->format);
    return rc >= 0 && staging->machine ? stage->fact(stage, "machine", staging->machine) : rc;
}

static bool needs_stage(const struct pmux_record *record)
{
    return record->kind == PMUX_RECORD_MAPPING ||
           (PMUX_HAS(record, struct pmux_record, user) && record->user);
}

static int pass_record(const struct pmux_sink *sink, const struct pmux_record *record)
{
    struct staging *staging = staging_of(sink);
    int rc;

    if (!staging->stage && needs_stage(record) && (rc = open_stage(staging)) < 0)
        return rc;
    return receiver(staging)->record(receiver(staging), record);
}

static int pass_fact(const struct pmux_sink *sink, const char *key, const char *value)
{
    struct staging *staging = staging_of(sink);

    if (strcmp(or_empty(key), "format") == 0)
        staging->format = arena_strdup(&staging->memory, or_empty(value));
    else if (strcmp(or_empty(key), "machine") == 0)
        staging->machine = arena_strdup(&staging->memory, value);
    if (staging->memory.failed)
        return staging->failure = fail_memory(&staging->error);
    return receiver(staging)->fact(receiver(staging), key, value);
}

static int pass_part(const struct pmux_sink *sink, const char *rank, const char *host)
{
    const struct pmux_sink *next = receiver(staging_of(sink));

    return next->part(next, rank, host);
}

void staging_open(struct staging *staging, struct session *session, const struct pmux_sink *next,
                  const char *format)
{
    /* The other calls go straight to the analysis, which `context` leads to. */
    *staging = (struct staging){.sink = *next, .next = next, .session = session, .format = format};
    staging->sink.record = pass_record;
    staging->sink.fact = pass_fact;
    staging->sink.part = pass_part;
}

int staging_close(struct staging *staging, int rc, struct pmux_error *error)
{
    struct pmux_error of_stage;
    int closed = staging->stage ? staging->calls.close(staging->stage, &of_stage) : 0;

    arena_free(&staging->memory);
    if (staging->failure)
        return fail(error, staging->failure, "%s", staging->error.message);
    if (closed < 0 && (rc >= 0 || rc == closed))
        return fail(error, closed, "%s", of_stage.message);
    return rc;
}
