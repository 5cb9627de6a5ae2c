/* A value's status, coverage and reason in one word. Worse is larger, so an operator needs only
 * the maximum of its operands' words. */
#ifndef CORE_EXPR_QUALITY_H
#define CORE_EXPR_QUALITY_H

#include "lib/support/map.h"

typedef uint32_t quality;

/* Bits 31-30 are the status and bits 15-0 the reason. Between them, an estimate has the share of
 * time that was not counted, and an unavailable value has its cause. */
#define QUALITY_MEASURED 0u
#define QUALITY_ESTIMATED (1u << 30)
#define QUALITY_SUSPECT (2u << 30)
#define QUALITY_MISSING (3u << 30) /* nothing here knows one of its inputs */
#define QUALITY_BLOCKED                                                                            \
    (QUALITY_MISSING | 1u << 16)                    /* missing, and another input has the cause    \
                                                     */
#define QUALITY_FAILED (QUALITY_MISSING | 2u << 16) /* known, but there is no value */
#define QUALITY_ABSENT (QUALITY_MISSING | 3u << 16) /* does not apply to this row */
#define QUALITY_REASON_BITS 0xffffu

enum reason {
    REASON_UNSTATED,
    REASON_DIVISION,
    REASON_NOT_FINITE,
    REASON_NONE,
    REASON_MULTIPLEXED,
    REASON_GAPS,
    REASON_JOINED,
    REASON_SAMPLED,
    REASON_DECLARED_ESTIMATE,
    REASON_NOT_COUNTED,
    REASON_NEVER_RAN,
    REASON_ONLY_SUM,
    REASON_TOO_FEW,
    REASON_PARTITION,
    REASON_LOST,
    REASON_FIXED_COUNT
};

/* The texts of the other reasons. A zeroed table is empty. */
struct reasons {
    struct map texts;
};

/* REASON_UNSTATED for NULL, and when the table is full. */
quality reason_of(struct reasons *reasons, const char *text);
quality reason_printf(struct reasons *reasons, const char *format, ...) PRINTF_LIKE(2, 3);
const char *quality_reason(const struct reasons *reasons, quality word);

static inline quality quality_worst(quality a, quality b)
{
    return a > b ? a : b;
}

static inline bool quality_has_value(quality word)
{
    return word < QUALITY_MISSING;
}

static inline bool quality_is_missing(quality word)
{
    return word >= QUALITY_MISSING && word < QUALITY_FAILED;
}

static inline enum pmux_status quality_status(quality word)
{
    return (enum pmux_status)(((word >> 30) + 1) & 3);
}

/* An estimate from counting for this share of the time. */
quality quality_of_coverage(double coverage);

/* 0 where it is not known. */
static inline float quality_coverage(quality word)
{
    unsigned uncounted = word >> 16 & 0x3fff;

    return word >> 30 == 1 && uncounted ? (float)(10000 - uncounted) / 10000 : 0;
}

#endif
