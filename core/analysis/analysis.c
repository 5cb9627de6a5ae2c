/* The life of an analysis, and its calls from outside. */
#include "core/analysis/state.h"

#include <stdarg.h>
#include <stdlib.h>

int analysis_lock(struct analysis *analysis)
{
    pthread_mutex_lock(&analysis->lock);
    return analysis->failure;
}

int analysis_unlock(struct analysis *analysis, int rc)
{
    if (rc < 0 && !analysis->failure)
        analysis->failure = rc;
    pthread_mutex_unlock(&analysis->lock);
    return rc;
}

void analysis_remark(struct analysis *analysis, enum pmux_level level, const char *format, ...)
{
    struct pmux_error line;
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(line.message, sizeof line.message, format, arguments);
    va_end(arguments);
    notes_add(&analysis->remarks, level, line.message);
}

static int set_up(struct analysis *analysis)
{
    int rc;

    analysis->generation = 1;
    sink_connect(analysis);
    if (!request_copy(&analysis->request, &analysis->session->request) ||
        !ARRAY_EXTEND(analysis->parts, 1))
        return analysis_out_of_memory(analysis);
    if ((rc = sink_device(analysis, "")) < 0 || (rc = facts_remember_request(analysis)) < 0)
        return rc;
    return analysis->options.live ? sink_derived(analysis, HOST_DEVICE, DERIVED_DURATION) : 0;
}

int analysis_open(struct session *session, const struct analysis_options *options,
                  struct analysis **out, struct pmux_error *error)
{
    struct analysis *analysis = calloc(1, sizeof *analysis);
    int rc;

    if (!analysis)
        return fail_memory(error);
    analysis->session = session;
    analysis->options = *options;
    pthread_mutex_init(&analysis->lock, NULL);
    pthread_mutex_init(&analysis->remarks.lock, NULL);
    if ((rc = set_up(analysis)) >= 0) {
        *out = analysis;
        return 0;
    }
    *error = analysis->error;
    analysis_close(analysis);
    return rc;
}

static void free_sums(struct analysis *analysis)
{
    for (size_t i = 0; i < SCOPE_COUNT; i++)
        scope_free(&analysis->scopes[i]);
    for (size_t i = 0; i < PLACE_SCOPE_COUNT; i++)
        stream_free(&analysis->streams[i]);
    stream_free(&analysis->dispatches);
    FOR_EACH (activity, analysis->activities) {
        free(activity->computing.items);
        free(activity->copying.items);
    }
    free(analysis->activities.items);
    free(analysis->members.items);
    free(analysis->member_values.items);
    free(analysis->addends.items);
    buffer_free(&analysis->key);
    filters_free(&analysis->filters);
}

void analysis_close(struct analysis *analysis)
{
    if (!analysis)
        return;
    free_sums(analysis);
    intake_free(&analysis->intake);
    selection_free(&analysis->selection);
    model_free(&analysis->model);
    hardware_free(&analysis->hardware);
    series_table_free(&analysis->table);
    map_free(&analysis->reasons.texts);
    map_free(&analysis->renamed_keys);
    map_free(&analysis->fact_keys);
    map_free(&analysis->ranks);
    map_free(&analysis->saved_files);
    free(analysis->devices.items);
    free(analysis->renamed.items);
    free(analysis->facts.items);
    free(analysis->parts.items);
    free(analysis->report_pairs.items);
    free(analysis->cells.items);
    free(analysis->labels.items);
    notes_free(&analysis->remarks);
    request_free(&analysis->request);
    arena_free(&analysis->memory);
    free(analysis);
}

const struct pmux_sink *analysis_sink(struct analysis *analysis)
{
    return &analysis->sink;
}

int analysis_explain(struct analysis *analysis, int rc, struct pmux_error *error)
{
    if (analysis_lock(analysis) < 0) {
        *error = analysis->error;
        rc = analysis->failure;
    }
    analysis_unlock(analysis, 0);
    return rc;
}

int analysis_flush(struct analysis *analysis, struct pmux_error *error)
{
    int rc = analysis_lock(analysis);

    if (rc == 0)
        rc = rows_flush(analysis);
    if (rc == 0)
        rc = facts_save(analysis);
    return analysis_explain(analysis, analysis_unlock(analysis, rc), error);
}

static int finish(struct analysis *analysis)
{
    const struct writer *writer = analysis->options.writer;
    int rc;

    if ((rc = rows_flush(analysis)) < 0 || (rc = lookup_update_model(analysis)) < 0)
        return rc;
    if (writer && ((rc = dispatches_flush(analysis)) < 0 || (rc = summary_write(analysis)) < 0))
        return rc;
    if ((rc = facts_save(analysis)) < 0 || (rc = facts_publish(analysis)) < 0)
        return rc;
    return writer ? writer->calls.finish(writer->self, &analysis->report, &analysis->error) : 0;
}

int analysis_finish(struct analysis *analysis, struct pmux_error *error)
{
    int rc = analysis_lock(analysis);

    return analysis_explain(analysis, analysis_unlock(analysis, rc < 0 ? rc : finish(analysis)),
                            error);
}

const struct pmux_report *analysis_report(struct analysis *analysis)
{
    analysis_lock(analysis);
    analysis_unlock(analysis, facts_publish(analysis));
    return &analysis->report;
}

int analysis_bottleneck(struct analysis *analysis, struct bottleneck *found,
                        struct pmux_error *error)
{
    int rc = analysis_lock(analysis);

    found->depth = 0;
    if (rc == 0)
        rc = summary_bottleneck(analysis, found);
    return analysis_explain(analysis, analysis_unlock(analysis, rc), error);
}
