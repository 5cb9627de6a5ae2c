#include "lib/formats/ledger.h"

#include "lib/support/buffer.h"

void ledger_add_number(struct ledger *ledger, const char *path, size_t number)
{
    size_t count = ledger->range_count;
    bool same_file = !count || path == ledger->path;

    if (count && same_file && number == ledger->ranges[count - 1].last)
        return;
    if (count > 1 && same_file && number == ledger->ranges[count - 1].last + 1) {
        ledger->ranges[count - 1].last = number;
    } else if (same_file && count < LEDGER_RANGES) {
        ledger->path = path;
        ledger->ranges[count].first = ledger->ranges[count].last = number;
        ledger->range_count++;
    } else {
        ledger->unlisted++;
    }
}

int ledger_report(const struct ledger *ledger, const struct pmux_sink *sink, enum pmux_level level,
                  const char *cause)
{
    struct buffer text = {0};
    size_t count = ledger->range_count;

    if (!count)
        return 0;
    buffer_printf(&text, "%s:%zu: %s", ledger->path, ledger->ranges[0].first, cause);
    if (count > 1 || ledger->unlisted)
        buffer_puts(&text, " (also");
    for (size_t i = 1; i < count; i++) {
        buffer_printf(&text, "%s %zu", i == 1 ? " at" : ",", ledger->ranges[i].first);
        if (ledger->ranges[i].last != ledger->ranges[i].first)
            buffer_printf(&text, "-%zu", ledger->ranges[i].last);
    }
    if (ledger->unlisted)
        buffer_printf(&text, "%s at %zu more lines", count > 1 ? " and" : "", ledger->unlisted);
    if (count > 1 || ledger->unlisted)
        buffer_putc(&text, ')');

    const char *note = buffer_text(&text);
    int rc = text.failed ? -ENOMEM : sink->note(sink, level, note);
    buffer_free(&text);
    return rc;
}
