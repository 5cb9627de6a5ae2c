/* An importer accounts for every line: it is read, known to carry nothing, or entered in a ledger,
 * which reports it by number. Keep one for each cause. A zeroed ledger is empty. */
#ifndef LIB_FORMATS_LEDGER_H
#define LIB_FORMATS_LEDGER_H

#include "lib/formats/lines.h"

enum { LEDGER_RANGES = 12 };

struct ledger {
    const char *path; /* of the first entry; borrowed */
    struct {
        size_t first, last;
    } ranges[LEDGER_RANGES];
    size_t range_count;
    size_t unlisted; /* lines past those ranges, or of further files */
};

void ledger_add_number(struct ledger *ledger, const char *path, size_t number);

/* Enters the line that was read last. Returns 0, for a reader to pass on. */
static inline int ledger_add(struct ledger *ledger, const struct lines *lines)
{
    ledger_add_number(ledger, lines->input.path, lines->number);
    return 0;
}

/* Notes "path:3: cause (also lines 4-9, 12)", if there is an entry. */
int ledger_report(const struct ledger *ledger, const struct pmux_sink *sink, enum pmux_level level,
                  const char *cause);

#endif
