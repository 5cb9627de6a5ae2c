#include "lib/render/findings.h"

#include "lib/render/grid.h"

#include <string.h>

static const struct look {
    const char *kind, *lead;
    size_t indent;
    enum style style;
} looks[] = {{"cause", "", 2, STYLE_STRONG},
             {"also", "Also: ", 2, STYLE_STRONG},
             {"advice", "Try: ", 2, STYLE_CALM},
             {"place", "", 4, STYLE_PLAIN}};

void findings_print(const struct pmux_report *report, bool color, struct buffer *out)
{
    struct buffer text = {0};

    for (size_t i = 0; i < report->finding_count; i++) {
        const struct look *look = looks;

        while (look + 1 < looks + COUNT_OF(looks) &&
               strcmp(look->kind, report->findings[i].key) != 0)
            look++;
        text.length = 0;
        buffer_printf(&text, "%s%s", look->lead, report->findings[i].value);
        paragraph_print(buffer_text(&text), look->indent, 4, look->style, color, out);
    }
    out->failed |= text.failed;
    buffer_free(&text);
}
