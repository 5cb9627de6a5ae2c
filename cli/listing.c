#include "cli/listing.h"

#include "lib/support/escape.h"

#include <stdlib.h>
#include <string.h>

void listing_add(struct listing *listing, const char *const *cells)
{
    listing->memory.failed |=
        !ARRAY_RESERVE(listing->cells, listing->cells.count + listing->column_count);
    for (size_t i = 0; i < listing->column_count && !listing->memory.failed; i++)
        listing->cells.items[listing->cells.count++] = arena_strdup(&listing->memory, cells[i]);
}

static const char *column_name(const struct listing *listing, size_t column)
{
    return listing->columns[column] + (listing->columns[column][0] == '#');
}

static void print_csv(const struct listing *listing, struct buffer *out)
{
    size_t columns = listing->column_count;

    for (size_t i = 0; i < columns + listing->cells.count; i++) {
        escape_csv(out, i < columns ? column_name(listing, i)
                                    : or_empty(listing->cells.items[i - columns]));
        buffer_putc(out, (i + 1) % columns ? ',' : '\n');
    }
}

static void print_json(const struct listing *listing, struct buffer *out)
{
    buffer_puts(out, "{\"schema_version\":1,\"rows\":[");
    for (size_t row = 0; row < listing_row_count(listing); row++) {
        const char *const *cells = listing_row(listing, row), *separator = "";

        buffer_puts(out, row ? ",\n{" : "\n{");
        for (size_t i = 0; i < listing->column_count; i++) {
            if (!cells[i])
                continue;
            buffer_printf(out, "%s\"%s\":", separator, column_name(listing, i));
            if (listing->columns[i][0] == '#')
                buffer_puts(out, cells[i]);
            else
                escape_json(out, cells[i]);
            separator = ",";
        }
        buffer_putc(out, '}');
    }
    buffer_puts(out, "\n]}\n");
}

static int write_listing(const struct listing *listing, const struct output_options *options,
                         struct pmux_error *error)
{
    const char *format = output_format_for(options->format, options->path);
    struct output output = {.settings = {.stream = stdout}};
    struct buffer out = {0};
    int rc = output_check_ending(options->format, options->path, error);

    if (rc < 0)
        return rc;
    if (name_equal(format, "text") || (!options->format && name_equal(format, "markdown")))
        listing->print_text(listing, !options->path && output_wants_color(stdout), &out);
    else if (name_equal(format, "csv"))
        print_csv(listing, &out);
    else if (name_equal(format, "json"))
        print_json(listing, &out);
    else
        return fail(error, -EINVAL, "this command writes text, csv or json, not %s", format);
    if (out.failed)
        rc = fail_memory(error);
    if (rc == 0 && options->path)
        rc = output_open_file(&output, options->path, false, error);
    if (rc == 0 && fputs(buffer_text(&out), output.settings.stream) < 0)
        rc = fail_errno(error, "cannot write the listing");
    buffer_free(&out);
    return output_close(&output, rc, error);
}

int listing_finish(struct listing *listing, const struct options *options, int rc,
                   struct pmux_error *error)
{
    if (rc == 0)
        rc = listing->memory.failed ? fail_memory(error)
                                    : write_listing(listing, &options->output, error);
    free(listing->cells.items);
    arena_free(&listing->memory);
    return rc;
}

int listing_open_session(struct options *options, enum pmux_target_kind kind,
                         struct session **session, struct pmux_error *error)
{
    struct request *request = &options->request;
    int rc;

    /* This machine's threads say nothing of another CPU's, and most have SMT on. */
    if (request->cpu && !request->smt)
        request->smt = PMUX_SMT_ON;
    if (request->gpu && !options_set(options, "typical", "1"))
        return fail_memory(error);
    if ((rc = session_open(request, session, error)) < 0)
        return rc;
    return session_open_backends(*session, request->cpu || request->gpu ? PMUX_TARGET_NONE : kind,
                                 error);
}
