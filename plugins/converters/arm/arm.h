/* Arm's two JSON databases: the telemetry specifications, which have events, metrics and a decision
 * tree, and ARM-software's lists of events. Each file describes one core. */
#ifndef CONVERTERS_ARM_H
#define CONVERTERS_ARM_H

#include "lib/formats/emit.h"
#include "lib/formats/json.h"
#include "lib/support/arena.h"
#include "lib/support/array.h"

enum { EVERY_CORE = 0, REVISION_COUNT = 256 };

struct document {
    const char *path;
    json_t *root;
    bool is_telemetry;
    const char *model;
    uint32_t part;     /* implementer and part, as 0x41d49, or EVERY_CORE */
    uint32_t revision; /* variant and revision, as 0x12 for r1p2 */
};

typedef ARRAY_OF(struct document) document_array;

/* ---- identity.c ---- */

/* Arm writes numbers as JSON numbers, and as decimal or hexadecimal text. */
bool arm_number(const json_t *value, uint64_t limit, uint32_t *number);

/* Sets model, part and revision. */
int identity_read(struct document *document, struct pmux_error *error);

/* Patterns for the MIDRs that a document serves, ended by NULL; check arena->failed. `mapping`,
 * which may be NULL, is topdown-tool's map from MIDRs to specifications. */
const char *const *identity_patterns(struct arena *arena, const struct document *document,
                                     const document_array *all, json_t *mapping);

/* ---- events.c ---- */

/* Writes the events to `events`, and the attribute that lists their codes to `core`. */
int events_convert(const struct document *document, struct emit_file *core,
                   struct emit_file *events, struct pmux_error *error);

/* ---- telemetry.c ---- */

int telemetry_convert(const struct document *document, struct emit_file *core,
                      struct pmux_error *error);

#endif
