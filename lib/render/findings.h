/* A report's findings as paragraphs for a terminal. */
#ifndef LIB_RENDER_FINDINGS_H
#define LIB_RENDER_FINDINGS_H

#include "lib/support/buffer.h"

#include <pmux/plugin.h>

void findings_print(const struct pmux_report *report, bool color, struct buffer *out);

#endif
