/* The arithmetic of counts. A reading becomes an addend once it is scaled, addends add up to an
 * amount, and an amount ends as the value in a row, where runs and ranks are combined. */
#ifndef CORE_ANALYSIS_AMOUNTS_H
#define CORE_ANALYSIS_AMOUNTS_H

#include "core/analysis/series.h"

/* One series in one row of the report. Zeroed, it does not apply there. */
struct value {
    double number;
    uint64_t count; /* the same, exactly, if `whole` */
    quality quality;
    uint32_t sources : 30; /* the runs or ranks that had a value */
    uint32_t present : 1, whole : 1;
};

/* By series. Those past the end do not apply. */
struct values {
    struct value *items;
    size_t count, capacity;
};

/* A slice is one span of time. Its readings, of several CPUs or threads, are summed before a gauge
 * is averaged or a peak is taken. */
struct amount {
    double sum;
    double in_slice; /* of a gauge: the weights of all its slices */
    uint64_t count, running_ns, enabled_ns, missed_ns;
    quality worst, lack; /* of the readings with a value, and of those without */
    uint64_t slice;
    uint32_t slices;
    bool inexact, stands_in;
};

/* By series. */
struct amounts {
    struct amount *items;
    size_t count, capacity;
};

/* A reading after scaling. */
struct addend {
    uint32_t series, kind;
    quality quality;
    bool exact;
    bool stands_in; /* it is from a sample, and a row's count of the same series replaces it */
    double number;
    uint64_t count, running_ns, enabled_ns;
    double weight; /* of a gauge's slice: its duration, or 0 where that is not known */
};

struct addend addend_of_reading(const struct series *series, const struct pmux_reading *reading,
                                struct reasons *reasons);

static inline struct addend addend_of_count(int series, uint32_t kind, uint64_t count)
{
    return (struct addend){.series = (uint32_t)series,
                           .kind = kind,
                           .exact = true,
                           .number = (double)count,
                           .count = count};
}

/* The functions below that return bool give false if memory ran out. Slices count from 1. */
bool amounts_add(struct amounts *amounts, const struct addend *addends, size_t count,
                 uint64_t slice);
bool amounts_set(struct amounts *amounts, struct addend addend);
bool amounts_to_values(const struct amounts *amounts, const struct series_table *table,
                       struct values *values);

static inline struct value values_at(const struct values *values, int series)
{
    bool applies = (size_t)series < values->count && values->items[series].present;

    return applies ? values->items[series] : (struct value){.quality = QUALITY_ABSENT};
}

static inline struct value value_of_number(double number, quality word)
{
    return (struct value){.number = number, .quality = word, .sources = 1, .present = true};
}

struct value value_of_count(uint64_t count, quality word);
bool values_set(struct values *values, int series, struct value value);

enum combining { OVER_RUNS, OVER_RANKS };

/* Add each run or rank, then settle. With `runs`, a count that a run lacks was 0 in it. */
bool values_combine(struct values *sum, const struct values *more, const struct series_table *table,
                    enum combining over);
void values_settle(struct values *sum, const struct series_table *table, enum combining over,
                   uint32_t runs);

/* The sum of the copy's instances. */
struct value values_of_copy(const struct values *values, const struct copy *copy);

#endif
