/* A writer plugin, bound to a stream or file. */
#ifndef CORE_OUTPUT_H
#define CORE_OUTPUT_H

#include "core/session.h"

#include <pmux/plugin.h>

/* What an analysis writes to. To keep the cells in memory, fill in `table` and `finish`. */
struct writer {
    struct pmux_write_extension calls;
    void *self;
};

struct output_options {
    const char *format; /* default: by the path's ending, else "text" */
    const char *path;   /* default: `stream` */
    FILE *stream;
    uint32_t flags; /* enum pmux_output_flags; colour is decided here */
};

/* A loaded writer plugin. */
struct output_format {
    const char *name;
    struct pmux_write_extension calls;
};

struct output {
    const char *format;
    struct writer writer;
    struct pmux_output settings;
    FILE *file;      /* opened here */
    char *temporary; /* takes the path's place once the report is whole */
};

/* A zeroed output can be closed. */
int output_open(struct session *session, const struct output_options *options,
                struct output *output, struct pmux_error *error);

/* The two steps of output_open, for a caller that may not be able to load a plugin later. */
int output_load_format(struct session *session, const char *format, const char *path,
                       struct output_format *found, struct pmux_error *error);
int output_open_as(struct session *session, const struct output_format *format,
                   const struct output_options *options, struct output *output,
                   struct pmux_error *error);

/* For output that no writer plugin makes: opens `path` as output->settings.stream. Unless it is
 * `in_place`, an earlier file is replaced only by output_close. */
int output_open_file(struct output *output, const char *path, bool in_place,
                     struct pmux_error *error);

const char *output_format_for(const char *format, const char *path);

/* Unless a format is given, refuses a path whose ending promises one that pmux does not write. */
int output_check_ending(const char *format, const char *path, struct pmux_error *error);

bool output_wants_color(FILE *stream);

/* Returns `rc` if that is a failure, in which case an earlier file at the path is kept. */
int output_close(struct output *output, int rc, struct pmux_error *error);

#endif
