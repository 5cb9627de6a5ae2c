/* Sets up an analysis with its report and its profile, and ends them in the right order. */
#include "cli/cli.h"

#include "lib/render/findings.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { TEXT_DISPATCH_COUNT = 20 };

int check_distinct(const char *written, const char *other, const char *role,
                   struct pmux_error *error)
{
    struct stat a, b;

    if (!written || !other)
        return 0;
    if (stat(written, &a) == 0 && stat(other, &b) == 0
            ? a.st_dev == b.st_dev && a.st_ino == b.st_ino && S_ISREG(a.st_mode)
            : strcmp(written, other) == 0)
        return fail(error, -EINVAL, "%s is also %s, and would be overwritten", written, role);
    return 0;
}

static int open_store(struct reporting *reporting, const char *path, struct pmux_error *error)
{
    struct session *session = reporting->session;
    int rc = loader_open_plugin(&session->modules, "importers", "profile", PMUX_EXTENSION_STORE,
                                &reporting->store, sizeof reporting->store, error);

    return rc < 0 ? rc : reporting->store.open(&session->host, path, &reporting->saved, error);
}

/* These formats hold nothing but samples and waits, which is better said before a run than after.
 */
static int check_sampled(const char *format, const struct request *request,
                         struct pmux_error *error)
{
    if (request->by & (BY_CODE | BY_WAIT | BY_PROCESS | BY_THREAD) ||
        (strcmp(format, "svg") != 0 && strcmp(format, "pprof") != 0))
        return 0;
    return fail(error, -EINVAL, "the format %s shows samples or waits; add -g, or --by wait -g",
                format);
}

int reporting_open(struct reporting *reporting, struct options *options, bool live,
                   struct pmux_error *error)
{
    bool reports = options->output.stream || options->output.path;
    struct request *request = &options->request;
    int rc;

    reporting->format = output_format_for(options->output.format, options->output.path);
    if (live && (rc = check_sampled(reporting->format, request, error)) < 0)
        return rc;
    /* Text cuts its tables, and should be left with the longest dispatches, not the first. */
    if (request->by & BY_DISPATCH && !request->top && strcmp(reporting->format, "text") == 0)
        request->top = TEXT_DISPATCH_COUNT;
    if (!live && options->save && access(options->save, F_OK) < 0)
        reporting->converted = options->save;
    if ((rc = check_distinct(options->output.path, options->save, "the profile", error)) < 0 ||
        (!reporting->session && (rc = session_open(request, &reporting->session, error)) < 0) ||
        (reports &&
         (rc = output_open(reporting->session, &options->output, &reporting->output, error)) < 0) ||
        (options->save && (rc = open_store(reporting, options->save, error)) < 0))
        return rc;
    if (reports)
        reporting->format = reporting->output.format;
    reporting->session->request.top = request->top;
    return analysis_open(reporting->session,
                         &(struct analysis_options){reports ? &reporting->output.writer : NULL,
                                                    reporting->saved, live,
                                                    strcmp(reporting->format, "html") == 0},
                         &reporting->analysis, error);
}

/* Whoever asked why is told so, wherever the report goes. */
static void say_findings(struct reporting *reporting)
{
    const struct pmux_report *report = analysis_report(reporting->analysis);
    struct buffer text = {0};

    if (!reporting->session->request.findings || reporting->output.settings.stream == stderr)
        return;
    findings_print(report, output_wants_color(stderr), &text);
    fputs(buffer_text(&text), stderr);
    buffer_free(&text);
}

/* For formats that have no place for notes. Beside a report on stderr, only warnings are worth
 * breaking its format for. */
static int say_report_notes(struct reporting *reporting, struct pmux_error *error)
{
    static const char *const with_notes[] = {"text", "json", "html"};
    const struct pmux_report *report = analysis_report(reporting->analysis);
    FILE *stream = reporting->output.settings.stream;
    const char *path = reporting->output.settings.path;

    for (size_t i = 0; i < COUNT_OF(with_notes) && reporting->output.writer.calls.table; i++)
        if (strcmp(reporting->format, with_notes[i]) == 0)
            return 0;
    if (stream && fflush(stream) != 0)
        return fail_errno(error, "cannot write %s", path ? path : "the report");
    for (size_t i = 0; i < report->note_count; i++)
        if (stream != stderr || strcmp(report->notes[i].key, "warning") == 0)
            say("%s: %s", report->notes[i].key, report->notes[i].value);
    return 0;
}

int reporting_close(struct reporting *reporting, int rc, struct pmux_error *error)
{
    struct pmux_error unsaved;
    int saving = 0;

    if (rc >= 0 && reporting->saved)
        rc = analysis_flush(reporting->analysis, error);

    /* A report that cannot be written takes nothing from the profile. */
    bool has_all_counts = rc >= 0;
    if (rc >= 0 && reporting->analysis && (rc = analysis_finish(reporting->analysis, error)) == 0) {
        say_findings(reporting);
        rc = say_report_notes(reporting, error);
    } else if (rc != -EPIPE) {
        say_notes(reporting->session, PMUX_LEVEL_WARNING);
    }
    analysis_close(reporting->analysis);
    if (reporting->saved)
        saving =
            reporting->store.close(reporting->saved, has_all_counts && rc != -ENOMEM, &unsaved);
    if (reporting->saved && reporting->converted && rc < 0 && saving == 0)
        unlink(reporting->converted);
    rc = output_close(&reporting->output, rc, error);
    if (saving < 0 && (rc >= 0 || rc == saving)) {
        *error = unsaved;
        rc = saving;
    }
    session_close(reporting->session);
    *reporting = (struct reporting){0};
    return rc;
}

int report_inputs(struct options *options, struct pmux_error *error)
{
    struct reporting reporting = {0};
    int rc = 0;

    if (!options->operands.count)
        return fail(error, -EINVAL, "give a profile or a capture; '-' is the standard input");
    if (!launcher_name_file((struct launcher){.rank = launcher_find().rank}, &options->save,
                            &options->memory))
        return fail_memory(error);
    FOR_EACH (input, options->operands)
        if ((rc = check_distinct(options->output.path, *input, "an input", error)) < 0 ||
            (rc = check_distinct(options->save, *input, "an input", error)) < 0)
            return rc;
    if ((rc = reporting_open(&reporting, options, false, error)) == 0)
        rc = analysis_import(reporting.analysis, options->operands.items, options->operands.count,
                             error);
    return reporting_close(&reporting, rc, error);
}
