/* Writing a struct pmux_error where the cause is known. */
#ifndef LIB_SUPPORT_ERROR_H
#define LIB_SUPPORT_ERROR_H

#include <errno.h>
#include <pmux/data.h>

#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))

/* Returns `code`, a negative errno. The arguments may include error->message. */
int fail(struct pmux_error *error, int code, const char *format, ...) PRINTF_LIKE(3, 4);

/* Appends ": " and the text of errno, and returns -errno. */
int fail_errno(struct pmux_error *error, const char *format, ...) PRINTF_LIKE(2, 3);

int fail_memory(struct pmux_error *error);

void host_log(const struct pmux_host *host, enum pmux_level level, const char *format, ...)
    PRINTF_LIKE(3, 4);

int sink_note(const struct pmux_sink *sink, enum pmux_level level, const char *format, ...)
    PRINTF_LIKE(3, 4);

#endif
