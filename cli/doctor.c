#include "cli/listing.h"

#include <stdlib.h>
#include <string.h>

enum { BACKEND, LEVEL, SUBJECT, TEXT, FIX, COLUMN_COUNT };
enum { TEXT_INDENT = 11 };

static const struct command_spec command = {
    .usage = "doctor [OPTIONS]",
    .about = "Asks each installed backend what stops it counting here, and for the smallest fix. "
             "With -b,\nit asks only those, and exits 1 if one has an error.",
    .examples = "  pmux doctor\n"
                "  pmux doctor -b amdgpu\n",
    .families = OPTIONS_HARDWARE | OPTIONS_OUTPUT};

static void print_text(const struct listing *listing, bool color, struct buffer *out)
{
    for (size_t row = 0; row < listing_row_count(listing); row++) {
        const char *const *cells = listing_row(listing, row);
        struct grid grid = {0};

        if (!row || strcmp(cells[BACKEND], listing_row(listing, row - 1)[BACKEND]) != 0) {
            buffer_puts(out, row ? "\n" : "");
            paragraph_print(cells[BACKEND], 0, 0, STYLE_STRONG, color, out);
        }
        /* Lines are left whole, so that a fix can be copied. */
        grid_add_column(&grid, (struct grid_column){.width = TEXT_INDENT - GRID_GAP});
        grid_add_columns(&grid, "l");
        grid_add(&grid,
                 strcmp(cells[LEVEL], "ok") == 0      ? STYLE_CALM
                 : strcmp(cells[LEVEL], "error") == 0 ? STYLE_ALERT
                                                      : STYLE_CAUTION,
                 "  ");
        grid_append(&grid, cells[LEVEL]);
        grid_add(&grid, STYLE_PLAIN, cells[SUBJECT]);
        grid_append(&grid, ": ");
        grid_append(&grid, cells[TEXT]);
        if (cells[FIX]) {
            grid_add(&grid, STYLE_PLAIN, "");
            grid_add(&grid, STYLE_STRONG, "fix: ");
            grid_append(&grid, cells[FIX]);
        }
        grid_print(&grid, color, out);
        grid_free(&grid);
    }
}

struct examination {
    struct listing listing;
    struct session *session;
    const char *backend;
    size_t finding_count, error_count;
};

static int add_finding(void *context, const struct pmux_finding *given)
{
    struct examination *examination = context;
    struct pmux_finding finding;

    adopt(&finding, sizeof finding, given);
    examination->finding_count++;
    examination->error_count += finding.level >= PMUX_LEVEL_ERROR;
    listing_add(&examination->listing,
                (const char *[]){examination->backend,
                                 finding.level >= PMUX_LEVEL_ERROR     ? "error"
                                 : finding.level == PMUX_LEVEL_WARNING ? "warning"
                                                                       : "ok",
                                 or_empty(finding.subject), or_empty(finding.text), finding.fix});
    return 0;
}

/* Whatever its own diagnosis says, a backend that does not open has an error. */
static int ask(struct examination *examination, const struct pmux_backend *calls,
               struct pmux_error *error)
{
    const struct pmux_host *host = &examination->session->host;
    struct pmux_open_request request = {.size = sizeof request, .target_kind = PMUX_TARGET_COMMAND};
    struct pmux_diagnose_extension extension;
    size_t findings_before = examination->finding_count, errors_before = examination->error_count;
    void *self;
    int rc;

    adopt_extension(calls, PMUX_EXTENSION_DIAGNOSE, &extension, sizeof extension);
    if (extension.diagnose && (rc = extension.diagnose(host, add_finding, examination)) < 0)
        return fail(error, rc, "its checks failed: %s", strerror(-rc));
    if (examination->error_count > errors_before)
        return 0;
    fail(error, 0, "it gives no reason");
    if ((rc = calls->open(host, &request, &self, error)) < 0)
        return rc;
    calls->close(self);
    if (examination->finding_count > findings_before)
        return 0;
    return add_finding(examination,
                       &(struct pmux_finding){sizeof(struct pmux_finding), PMUX_LEVEL_INFO,
                                              "backend", "it opens", NULL});
}

static void examine(struct examination *examination, const char *name)
{
    struct session *session = examination->session;
    struct pmux_backend calls;
    struct pmux_error error;
    const char *path;

    examination->backend = name;
    if (loader_find(&session->modules, "backends", name, &path, &error) < 0 ||
        loader_open_backend(&session->host, path, &calls, &error) < 0 ||
        session_add_definitions(session, name, path, &error) < 0 ||
        ask(examination, &calls, &error) < 0)
        add_finding(examination,
                    &(struct pmux_finding){sizeof(struct pmux_finding), PMUX_LEVEL_ERROR, "backend",
                                           error.message, NULL});
}

static int examine_all(struct examination *examination, const struct options *options,
                       struct pmux_error *error)
{
    struct strings installed = {0};
    const struct strings *names;
    int rc = session_open(&options->request, &examination->session, error);

    if (rc < 0)
        return rc;
    names = &examination->session->request.backends;
    if (!names->count) {
        rc = loader_list(&examination->session->modules, "backends", &installed, error);
        names = &installed;
    }
    FOR_EACH (name, *names)
        examine(examination, *name);
    /* Few machines have every backend's hardware. */
    if (names == &installed)
        examination->error_count = 0;
    free(installed.items);
    return rc;
}

int command_doctor(int argc, char **argv)
{
    static const char *const columns[] = {"backend", "level", "subject", "text", "fix"};
    struct examination examination = {.listing = {columns, COLUMN_COUNT, .print_text = print_text}};
    struct options options = {0};
    struct pmux_error error;
    int rc = options_parse(&command, NULL, argc, argv, &options, &error);

    if (rc == 0 && options.operands.count)
        rc = fail(&error, -EINVAL, "name a backend with -b %s", options.operands.items[0]);
    if (rc == 0)
        rc = examine_all(&examination, &options, &error);
    rc = listing_finish(&examination.listing, &options, rc, &error);
    session_close(examination.session);
    options_free(&options);
    return rc == 0 && examination.error_count ? EXIT_CHECK_FAILED : exit_status(rc, &error);
}
