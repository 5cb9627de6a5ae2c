#include "core/expr/quality.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

static const char *const fixed_reasons[REASON_FIXED_COUNT] = {
    [REASON_UNSTATED] = "no reason was given",
    [REASON_DIVISION] = "division by zero",
    [REASON_NOT_FINITE] = "the result is not a finite number",
    [REASON_NONE] = "its formula gives no value here",
    [REASON_MULTIPLEXED] = "multiplexed",
    [REASON_GAPS] = "not counted in some places or intervals",
    [REASON_JOINED] = "joined from several passes",
    [REASON_SAMPLED] = "from samples",
    [REASON_DECLARED_ESTIMATE] = "its formula only approximates it; `pmux explain` shows how",
    [REASON_NOT_COUNTED] = "not counted",
    [REASON_NEVER_RAN] = "never got a counter: the run was too short, or other programs hold them",
    [REASON_ONLY_SUM] = "needs single instances, and only their sum was recorded",
    [REASON_TOO_FEW] = "too few dispatches have a value",
    [REASON_PARTITION] = "does not add up with its siblings",
    [REASON_LOST] = "records were lost",
};

quality reason_of(struct reasons *reasons, const char *text)
{
    bool full = reasons->texts.entries.count + REASON_FIXED_COUNT > QUALITY_REASON_BITS;
    int index;

    if (!text)
        return REASON_UNSTATED;
    index = full ? map_find_text(&reasons->texts, text) : map_add_text(&reasons->texts, text);
    return index < 0 ? REASON_UNSTATED : (quality)index + REASON_FIXED_COUNT;
}

quality reason_printf(struct reasons *reasons, const char *format, ...)
{
    char text[512];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return reason_of(reasons, text);
}

const char *quality_reason(const struct reasons *reasons, quality word)
{
    quality reason = word & QUALITY_REASON_BITS;

    if (word == QUALITY_MEASURED)
        return NULL;
    return reason < REASON_FIXED_COUNT
               ? fixed_reasons[reason]
               : reasons->texts.entries.items[reason - REASON_FIXED_COUNT].key;
}

quality quality_of_coverage(double coverage)
{
    double uncounted = (1 - coverage) * 10000 + 0.5;

    uncounted = fmin(fmax(uncounted, 1), 9999);
    return QUALITY_ESTIMATED | (quality)uncounted << 16 | REASON_MULTIPLEXED;
}
