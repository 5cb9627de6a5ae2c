/* What pmux itself says on stderr. */
#include "cli/cli.h"

#include "lib/support/escape.h"

#include <stdarg.h>

void say(const char *format, ...)
{
    char text[2048];
    struct buffer line = {0};
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    escape_terminal(&line, text);
    fprintf(stderr, "pmux: %s\n", line.failed ? "out of memory" : buffer_text(&line));
    buffer_free(&line);
}

int exit_status(int rc, const struct pmux_error *error)
{
    if (rc >= 0)
        return 0;
    /* Whoever closed the pipe has read enough. */
    if (rc != -EPIPE)
        say("%s", error->message);
    return EXIT_TROUBLE;
}

void say_notes(struct session *session, enum pmux_level lowest)
{
    enum pmux_level level;
    const char *text;

    for (size_t i = 0; session && (text = notes_get(&session->notes, i, &level)); i++)
        if (level >= lowest)
            say("%s: %s", level >= PMUX_LEVEL_WARNING ? "warning" : "note", text);
}
