/* The life of an analysis, and its calls from outside. */
#include "core/analysis/state.h"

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

static void connect_parts(struct analysis *analysis, const struct writer *writer)
{
    struct manifest *manifest = &analysis->manifest;

    analysis->sums.manifest = analysis->metrics.manifest = manifest;
    analysis->samples.sums = analysis->activity.sums = analysis->dispatches.sums = &analysis->sums;
    analysis->activity.operators.sums = &analysis->sums;
    analysis->dispatches.activity = analysis->windowing.activity = &analysis->activity;
    analysis->report = (struct report){.writer = writer,
                                       .manifest = manifest,
                                       .sums = &analysis->sums,
                                       .metrics = &analysis->metrics,
                                       .samples = &analysis->samples,
                                       .members = &analysis->dispatches.members};
    sink_connect(analysis);
}

int analysis_open(struct session *session, const struct analysis_options *options,
                  struct analysis **out, struct pmux_error *error)
{
    struct analysis *analysis = calloc(1, sizeof *analysis);
    int rc;

    if (!analysis)
        return fail_memory(error);
    pthread_mutex_init(&analysis->lock, NULL);
    analysis->manifest.session = session;
    analysis->manifest.live = options->live;
    analysis->manifest.saving.store = options->store;
    connect_parts(analysis, options->writer);
    if ((rc = manifest_open(&analysis->manifest)) >= 0) {
        analysis->report.writer_wants_findings = options->findings;
        *out = analysis;
        return 0;
    }
    *error = analysis->manifest.error;
    analysis_close(analysis);
    return rc;
}

void analysis_close(struct analysis *analysis)
{
    if (!analysis)
        return;
    report_free(&analysis->report);
    metrics_free(&analysis->metrics);
    windowing_free(&analysis->windowing);
    dispatches_free(&analysis->dispatches);
    activity_free(&analysis->activity);
    intervals_free(&analysis->intervals);
    sums_free(&analysis->sums);
    manifest_free(&analysis->manifest);
    intake_free(&analysis->intake);
    free(analysis);
}

const struct pmux_sink *analysis_sink(struct analysis *analysis)
{
    return &analysis->sink;
}

int analysis_explain(struct analysis *analysis, int rc, struct pmux_error *error)
{
    if (analysis_lock(analysis) < 0) {
        *error = analysis->manifest.error;
        rc = analysis->failure;
    }
    analysis_unlock(analysis, 0);
    return rc;
}

static int save_the_rest(struct manifest *manifest)
{
    return saving_catch_up(&manifest->saving, manifest->session) ? 0 : manifest_no_memory(manifest);
}

int analysis_flush(struct analysis *analysis, struct pmux_error *error)
{
    int rc = analysis_lock(analysis);

    if (rc == 0)
        rc = sink_flush_intervals(analysis);
    if (rc == 0)
        rc = save_the_rest(&analysis->manifest);
    return analysis_explain(analysis, analysis_unlock(analysis, rc), error);
}

static int write_the_rest(struct analysis *analysis)
{
    int rc;

    if ((rc = sink_flush_dispatches(analysis)) < 0 ||
        (rc = activity_settle(&analysis->activity)) < 0)
        return rc;
    return report_summary(&analysis->report);
}

static int finish(struct analysis *analysis)
{
    int rc;

    if ((rc = sink_end_part(analysis)) < 0 || (rc = metrics_update(&analysis->metrics)) < 0)
        return rc;
    if (analysis->report.writer && (rc = write_the_rest(analysis)) < 0)
        return rc;
    rc = save_the_rest(&analysis->manifest);
    return rc < 0 ? rc : report_finish(&analysis->report);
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
    analysis_unlock(analysis, report_publish(&analysis->report));
    return &analysis->report.published;
}

int analysis_bottleneck(struct analysis *analysis, struct bottleneck *found,
                        struct pmux_error *error)
{
    int rc = analysis_lock(analysis);

    found->depth = 0;
    if (rc == 0)
        rc = report_bottleneck(&analysis->report, found);
    return analysis_explain(analysis, analysis_unlock(analysis, rc), error);
}
