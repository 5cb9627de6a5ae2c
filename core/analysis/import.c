/* Finds the importer for each input. */
#include "core/analysis/staging.h"
#include "core/analysis/state.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CERTAIN = 100 };

struct importer {
    struct pmux_import_extension calls;
    bool tried;
};

struct importing {
    struct session *session;
    struct strings names;
    struct importer *importers;
    size_t latest; /* many inputs are usually of one kind */
    struct pmux_error broken;
};

static int probe(struct importing *importing, size_t index, const char *path)
{
    struct importer *importer = &importing->importers[index];
    struct pmux_error error;
    int rc = importer->tried
                 ? 0
                 : loader_open_plugin(&importing->session->modules, "importers",
                                      importing->names.items[index], PMUX_EXTENSION_IMPORT,
                                      &importer->calls, sizeof importer->calls, &error);

    importer->tried = true;
    if (rc < 0 && rc != -ENOTSUP)
        fail(&importing->broken, 0, " (%s)", error.message);
    return rc == -ENOMEM                                   ? rc
           : importer->calls.probe && importer->calls.read ? importer->calls.probe(path)
                                                           : 0;
}

static int choose(struct importing *importing, const char *path, const char *shown,
                  struct pmux_error *error)
{
    size_t count = importing->names.count, first = importing->latest;
    int best = 0;

    for (size_t i = 0; i < count && best < CERTAIN; i++) {
        int score = probe(importing, (first + i) % count, path);

        if (score == -ENOMEM)
            return fail_memory(error);
        if (score > best) {
            best = score;
            importing->latest = (first + i) % count;
        }
    }
    if (best > 0)
        return 0;
    fail(error, 0, "%s: not a profile, nor a capture that an importer knows; they are", shown);
    FOR_EACH (name, importing->names)
        fail(error, 0, "%s%s %s", error->message, name == importing->names.items ? "" : ",", *name);
    return fail(error, -EBADMSG, "%s%s", error->message, importing->broken.message);
}

/* Importers read their input more than once, which a pipe does not allow. */
static int spool(const char *path, FILE **copy, struct pmux_error *error)
{
    FILE *source = strcmp(path, "-") == 0 ? stdin : fopen(path, "re");
    char block[1 << 14];
    size_t length;
    int rc = 0;

    if (!source || !(*copy = tmpfile()))
        rc = fail_errno(error, "cannot read %s", path);
    while (rc == 0 && (length = fread(block, 1, sizeof block, source)))
        fwrite(block, 1, length, *copy);
    if (rc == 0 && (ferror(source) || fflush(*copy) != 0 || ferror(*copy)))
        rc = fail_errno(error, "cannot keep a copy of %s", path);
    if (source && source != stdin)
        fclose(source);
    return rc;
}

static int read_with_latest(struct importing *importing, const char *path,
                            const struct pmux_sink *sink, struct pmux_error *error)
{
    const struct importer *importer = &importing->importers[importing->latest];
    struct staging staging;

    staging_open(&staging, importing->session, sink, importing->names.items[importing->latest]);
    return staging_close(
        &staging, importer->calls.read(&importing->session->host, path, &staging.sink, error),
        error);
}

static int import_one(struct analysis *analysis, struct importing *importing, const char *given,
                      struct pmux_error *error)
{
    bool is_stream = strcmp(given, "-") == 0;
    const char *path = given;
    char spooled[64];
    struct stat status = {0};
    FILE *copy = NULL;
    int rc = 0;

    if (!is_stream && (stat(given, &status) < 0 || access(given, R_OK) < 0))
        return fail_errno(error, "cannot read %s", given);
    if (S_ISREG(status.st_mode) && !status.st_size)
        return fail(error, -EBADMSG, "%s: the file is empty", given);
    if (is_stream || S_ISFIFO(status.st_mode)) {
        if ((rc = spool(given, &copy, error)) == 0)
            snprintf(spooled, sizeof spooled, "/proc/self/fd/%d", fileno(copy));
        path = spooled;
    }
    if (rc == 0 && (rc = choose(importing, path, given, error)) == 0) {
        fail(error, 0, "%s: it cannot be read", given);
        rc = read_with_latest(importing, path, &analysis->sink, error);
    }
    if (copy)
        fclose(copy);
    /* A bad input is no mistake in how pmux was called. */
    return analysis_explain(analysis, rc == -EINVAL ? -EBADMSG : rc, error);
}

int analysis_import(struct analysis *analysis, const char *const *paths, size_t count,
                    struct pmux_error *error)
{
    struct importing importing = {.session = analysis->manifest.session};
    const struct pmux_sink *sink = &analysis->sink;
    int rc =
        loader_list(&analysis->manifest.session->modules, "importers", &importing.names, error);
    char number[32];

    if (rc == 0 &&
        !(importing.importers = calloc(importing.names.count + 1, sizeof(struct importer))))
        rc = fail_memory(error);
    snprintf(number, sizeof number, "%zu", count);
    if (rc == 0 && count > 1)
        rc = analysis_explain(analysis, sink->fact(sink, "ranks", number), error);
    for (size_t i = 0; i < count && rc >= 0; i++) {
        if (i > 0)
            rc = analysis_explain(analysis, sink->part(sink, NULL, NULL), error);
        if (rc >= 0)
            rc = import_one(analysis, &importing, paths[i], error);
    }
    if (rc >= 0 && !facts_get(&analysis->manifest, "command") &&
        !facts_get(&analysis->manifest, "target") && !facts_get(&analysis->manifest, "inputs"))
        rc = analysis_explain(analysis, sink->fact(sink, "inputs", paths[0]), error);
    free(importing.importers);
    free(importing.names.items);
    return rc < 0 ? rc : 0;
}
