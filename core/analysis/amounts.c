#include "core/analysis/amounts.h"

#include <math.h>

static const quality GAPS = QUALITY_ESTIMATED | REASON_GAPS;

struct addend addend_of_reading(const struct series *series, const struct pmux_reading *reading,
                                struct reasons *reasons)
{
    struct addend addend = {
        .series = reading->series,
        .kind = series->kind,
        .exact = !series->real && series->scale == 1,
        .number = (series->real ? reading->value.f64 : (double)reading->value.u64) * series->scale,
        .count = reading->value.u64,
        .running_ns = reading->running_ns,
        .enabled_ns = reading->enabled_ns};

    if (reading->status == PMUX_UNAVAILABLE || reading->status > PMUX_SUSPECT) {
        addend.quality = QUALITY_FAILED | (reading->reason ? reason_of(reasons, reading->reason)
                                                           : REASON_NOT_COUNTED);
        if (addend.running_ns)
            addend.enabled_ns = 0;
        return addend;
    }
    if (reading->status != PMUX_MEASURED)
        addend.quality = (reading->status == PMUX_SUSPECT ? QUALITY_SUSPECT : QUALITY_ESTIMATED) |
                         reason_of(reasons, reading->reason);
    if (addend.running_ns >= addend.enabled_ns) {
        addend.running_ns = addend.enabled_ns;
    } else if (!addend.running_ns) {
        addend.quality = QUALITY_FAILED | REASON_NEVER_RAN;
    } else if (!series->scaled && series->kind == PMUX_KIND_CUMULATIVE) {
        addend.number *= (double)addend.enabled_ns / (double)addend.running_ns;
        addend.exact = false;
    }
    if (!isfinite(addend.number))
        addend.quality = QUALITY_FAILED | REASON_NOT_FINITE;
    return addend;
}

static inline void amount_add(struct amount *amount, const struct addend *addend, uint64_t slice)
{
    double added = addend->number, weight = addend->weight > 0 ? addend->weight : 1;

    if (amount->stands_in != addend->stands_in) {
        if (addend->stands_in && amount->slices)
            return;
        *amount = (struct amount){.stands_in = addend->stands_in};
    }
    if (!quality_has_value(addend->quality)) {
        amount->lack = quality_worst(amount->lack, addend->quality);
        amount->missed_ns += addend->enabled_ns;
        return;
    }
    if (amount->slice != slice) {
        amount->slice = slice;
        amount->slices += amount->slices < UINT32_MAX;
        amount->in_slice = addend->kind == PMUX_KIND_GAUGE ? amount->in_slice + weight : 0;
    }
    if (addend->kind == PMUX_KIND_CUMULATIVE) {
        amount->sum += added;
    } else if (addend->kind == PMUX_KIND_GAUGE) {
        amount->sum += added * weight;
    } else if (addend->kind == PMUX_KIND_PEAK) {
        amount->in_slice += added;
        if (amount->in_slice > amount->sum || amount->slices == 1)
            amount->sum = amount->in_slice;
    } else if (added > amount->in_slice) {
        amount->sum += added - amount->in_slice;
        amount->in_slice = added;
    }
    amount->inexact |= !addend->exact;
    amount->inexact |= __builtin_add_overflow(amount->count, addend->count, &amount->count);
    amount->running_ns += addend->running_ns;
    amount->enabled_ns += addend->enabled_ns;
    amount->worst = quality_worst(amount->worst, addend->quality);
}

bool amounts_add(struct amounts *amounts, const struct addend *addends, size_t count,
                 uint64_t slice)
{
    for (size_t i = 0; i < count; i++) {
        if (!ARRAY_EXTEND(*amounts, (size_t)addends[i].series + 1))
            return false;
        amount_add(&amounts->items[addends[i].series], &addends[i], slice);
    }
    return true;
}

bool amounts_set(struct amounts *amounts, struct addend addend)
{
    if (addend.series < amounts->count)
        amounts->items[addend.series] = (struct amount){0};
    return amounts_add(amounts, &addend, 1, 1);
}

struct value value_of_count(uint64_t count, quality word)
{
    struct value value = value_of_number((double)count, word);

    value.count = count;
    value.whole = true;
    return value;
}

/* A source that scales for itself may have said what it missed, which need not be multiplexing. */
static quality with_coverage(const struct series *series, quality word, double coverage)
{
    quality covered = quality_of_coverage(coverage), reason = word & UINT16_MAX;

    if (series->scaled && quality_status(word) == PMUX_ESTIMATED && reason >= REASON_FIXED_COUNT)
        covered = (covered & ~(quality)UINT16_MAX) | reason;
    else if (series->sampled)
        covered = (covered & ~(quality)UINT16_MAX) | REASON_SAMPLED;
    return quality_worst(word, covered);
}

/* Time in which a counter never ran is made up for as multiplexed time is. */
static struct value amount_value(const struct amount *amount, const struct series *series)
{
    double wanted_ns = (double)amount->enabled_ns + (double)amount->missed_ns, sum = amount->sum;
    bool makes_up = amount->missed_ns && amount->enabled_ns && series->kind == PMUX_KIND_CUMULATIVE;
    quality word = amount->worst;

    if (!amount->slices)
        return amount->lack ? value_of_number(0, amount->lack) : (struct value){0};
    if (amount->running_ns < amount->enabled_ns || makes_up)
        word = with_coverage(series, word, (double)amount->running_ns / wanted_ns);
    else if (amount->lack)
        word = quality_worst(word, GAPS);
    if (makes_up)
        sum *= wanted_ns / (double)amount->enabled_ns;
    else if (series->kind == PMUX_KIND_CUMULATIVE && !amount->inexact)
        return value_of_count(amount->count, word);
    if (series->kind == PMUX_KIND_GAUGE)
        return value_of_number(sum / amount->in_slice, word);
    if (series->real || series->scale != 1 || sum >= 0x1p64)
        return value_of_number(sum, word);
    return value_of_count((uint64_t)(sum + 0.5), word);
}

bool amounts_to_values(const struct amounts *amounts, const struct series_table *table,
                       struct values *values)
{
    if (!ARRAY_RESERVE(*values, amounts->count))
        return false;
    values->count = amounts->count;
    for (size_t i = 0; i < amounts->count; i++)
        values->items[i] = amount_value(&amounts->items[i], &table->series.items[i]);
    return true;
}

bool values_set(struct values *values, int series, struct value value)
{
    if (!ARRAY_EXTEND(*values, (size_t)series + 1))
        return false;
    values->items[series] = value;
    return true;
}

static void value_add(struct value *sum, const struct value *more)
{
    sum->number += more->number;
    sum->whole &= more->whole && !__builtin_add_overflow(sum->count, more->count, &sum->count);
}

static void value_combine(struct value *sum, const struct value *more, bool keeps_largest)
{
    bool had = sum->present && quality_has_value(sum->quality);
    bool has = quality_has_value(more->quality);
    quality word = quality_worst(sum->quality, more->quality);
    uint32_t sources = (had ? sum->sources : 0u) + has;

    if (sum->present && had != has)
        word = quality_worst(had ? sum->quality : more->quality, GAPS);
    if (!had || (has && keeps_largest && more->number > sum->number))
        *sum = *more;
    else if (has && !keeps_largest)
        value_add(sum, more);
    sum->quality = word;
    sum->sources = sources & 0x3fffffff;
}

bool values_combine(struct values *sum, const struct values *more, const struct series_table *table,
                    enum combining over)
{
    if (!ARRAY_EXTEND(*sum, more->count))
        return false;
    for (size_t i = 0; i < more->count; i++)
        if (more->items[i].present)
            value_combine(&sum->items[i], &more->items[i],
                          over == OVER_RANKS && table->series.items[i].kind >= PMUX_KIND_PEAK);
    return true;
}

void values_settle(struct values *sum, const struct series_table *table, enum combining over,
                   uint32_t runs)
{
    for (size_t i = 0; i < sum->count; i++) {
        struct value *value = &sum->items[i];
        uint32_t kind = table->series.items[i].kind;
        bool adds_up = kind == PMUX_KIND_CUMULATIVE || kind == KIND_ELAPSED;
        uint32_t divisor = runs && adds_up ? runs : value->sources;

        if (divisor < 2 || (over == OVER_RANKS && kind != PMUX_KIND_GAUGE))
            continue;
        value->number /= divisor;
        value->whole &= value->count % divisor == 0;
        value->count /= divisor;
    }
}

struct value values_of_copy(const struct values *values, const struct copy *copy)
{
    struct value sum = values_at(values, copy->series.count ? copy->series.items[0] : NO_SERIES);
    bool any = sum.present;

    for (size_t i = 1; i < copy->series.count; i++) {
        struct value more = values_at(values, copy->series.items[i]);

        any |= more.present;
        sum.quality = quality_worst(sum.quality, more.quality);
        value_add(&sum, &more);
    }
    if (any && sum.quality == QUALITY_ABSENT)
        sum.quality = QUALITY_FAILED | REASON_NOT_COUNTED;
    return sum;
}
