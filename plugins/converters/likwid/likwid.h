/* Converts LIKWID's performance groups. */
#ifndef LIKWID_H
#define LIKWID_H

#include "lib/convert/database.h"
#include "lib/convert/sheet.h"

enum vendor { VENDOR_INTEL, VENDOR_AMD, VENDOR_ARM };

/* One folder of groups. */
struct chip {
    const char *name;
    enum vendor vendor;
    bool is_zen;
    struct sheet sheet;
    struct map table_names; /* the core events of LIKWID's own table, where that is at hand */
    ARRAY_OF(const char *) table_encodings;
    struct map defined; /* the events that the sheet's file defines */
};

/* Reads the chip's event table, if `folder` lies in a checkout. */
int read_table(struct chip *chip, const char *folder, struct pmux_error *error);

/* What a line of an EVENTSET counts. For an uncore box, it is the sum over all boxes of its kind.
 */
term event_term(struct chip *chip, const char *counter, const char *event);

/* Whether the counter, as "MBOX3C0", is one of a box of which there are several. */
bool is_box(const char *counter);

int read_group(struct chip *chip, const char *path, struct pmux_error *error);

#endif
