#include "lib/support/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define FORMAT_INTO(text, format)                                                                  \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        vsnprintf((text).message, sizeof(text).message, format, arguments);                        \
        va_end(arguments);                                                                         \
    } while (0)

int fail(struct pmux_error *error, int code, const char *format, ...)
{
    struct pmux_error text;

    FORMAT_INTO(text, format);
    memcpy(error->message, text.message, strlen(text.message) + 1);
    return code;
}

int fail_errno(struct pmux_error *error, const char *format, ...)
{
    int cause = errno ? errno : EIO;
    struct pmux_error text;

    FORMAT_INTO(text, format);
    return fail(error, -cause, "%s: %s", text.message, strerror(cause));
}

int fail_memory(struct pmux_error *error)
{
    return fail(error, -ENOMEM, "out of memory");
}

void host_log(const struct pmux_host *host, enum pmux_level level, const char *format, ...)
{
    struct pmux_error text;

    FORMAT_INTO(text, format);
    host->log(host, level, text.message);
}

int sink_note(const struct pmux_sink *sink, enum pmux_level level, const char *format, ...)
{
    struct pmux_error text;

    FORMAT_INTO(text, format);
    return sink->note(sink, level, text.message);
}
