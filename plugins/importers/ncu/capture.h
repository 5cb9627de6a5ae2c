/* The launches and values of one file. They are kept until its end, since only then is it sure
 * which decimal mark the file uses. A zeroed capture is empty. */
#ifndef PLUGINS_IMPORTERS_NCU_CAPTURE_H
#define PLUGINS_IMPORTERS_NCU_CAPTURE_H

#include "lib/formats/csv.h"
#include "lib/support/map.h"
#include "plugins/importers/ncu/labels.h"

enum { DEVICE_LIMIT = 256, METRIC_LIMIT = 20000, READING_LIMIT = 1 << 26 };

struct launch {
    struct pmux_record record;
    uint32_t device;
    uint32_t last_value; /* from 1 */
};

struct value {
    double number; /* NaN: ncu had none */
    char mark;     /* of "1,234" or "1.234", which `number` takes for a decimal mark; else 0 */
    uint32_t metric;
    uint32_t earlier; /* of the same launch, from 1 */
};

struct capture_device {
    bool used;
    char id[32];
    const char *description;
};

struct capture {
    struct csv csv;
    struct map texts, launch_keys, metric_names;
    ARRAY_OF(struct launch) launches;
    ARRAY_OF(const char *) units; /* beside `metric_names` */
    ARRAY_OF(struct value) values;
    struct capture_device devices[DEVICE_LIMIT];
    char decimal;            /* that some value proves */
    struct pmux_error doubt; /* about the first value that needs the proof */
    bool rounded;
};

/* Reads one field as a value of the launch. Text, such as a cache's setting, is no value. */
int capture_add_value(struct capture *capture, struct launch *launch, const char *name,
                      const struct unit *unit, const char *text, struct pmux_error *error);

int capture_emit(struct capture *capture, const struct pmux_sink *sink, struct pmux_error *error);
void capture_free(struct capture *capture);

#endif
