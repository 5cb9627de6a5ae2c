/* Statistics of runs that were made in turn. What the machine's drift does to one run of a pair, it
 * does to the other, so a change is tested on the pairs' differences.
 *
 * A pair that other load held up is both slow and noisy. Each is therefore weighted by the inverse
 * square of its time. That treats A and B alike, and all values have the same weights, so parts
 * still add up to their whole. */
#include "cli/diff/diff.h"

/* The runs are looked at after every pair, so a look must almost never be fooled. */
#define STRICT_TAILS 0.001
/* Enough is known when the strict margin is under half of the change, or under 2% of A. */
#define SHARE_OF_CHANGE 0.5
#define SHARE_OF_TIME 0.02

/* A few runs can agree by luck, which matters most for saying that nothing changed. */
enum { PAIRS_FOR_CHANGE = 6, PAIRS_FOR_NONE = 10 };

struct estimate {
    double means[SIDE_COUNT], deviations[SIDE_COUNT], error;
    unsigned freedom;
    size_t count; /* of the pairs that have both values */
};

static double missing_value(const struct entry *entry)
{
    return entry->is_sparse ? 0 : NAN;
}

bool pairs_take(struct entry *entry, enum side side, const struct pmux_cell *cell)
{
    struct history *history = &entry->sides[side].history;
    size_t pair = entry->pairs->weights.count;

    if (!ARRAY_RESERVE(history->values, pair + 1))
        return false;
    while (history->values.count <= pair)
        history->values.items[history->values.count++] = missing_value(entry);
    history->values.items[pair] = diff_is_trusted(cell) ? cell->value : NAN;
    if (!diff_is_trusted(cell))
        history->flaw = *cell;
    else if (history->good.status != PMUX_ESTIMATED)
        history->good = *cell;
    return true;
}

bool pairs_close(struct pairing *pairs)
{
    double time = fmax(pairs->elapsed[SIDE_A] + pairs->elapsed[SIDE_B], 1);

    return ARRAY_PUSH(pairs->weights, 1 / (time * time));
}

static double value_at(const struct entry *entry, enum side side, size_t pair)
{
    const struct history *history = &entry->sides[side].history;

    return pair < history->values.count ? history->values.items[pair] : missing_value(entry);
}

/* With the same side twice, it describes that side alone. */
static struct estimate estimate(const struct entry *entry, enum side a, enum side b, bool weighted)
{
    const struct pairing *pairs = entry->pairs;
    double total = 0, squares = 0, spread = 0, count;
    struct estimate found = {0};

    for (size_t i = 0; i < pairs->weights.count; i++) {
        double values[] = {value_at(entry, a, i), value_at(entry, b, i)};
        double weight = weighted ? pairs->weights.items[i] : 1;

        if (isnan(values[0] + values[1]))
            continue;
        found.count++;
        total += weight;
        squares += weight * weight;
        for (enum side side = 0; side < SIDE_COUNT; side++) {
            double distance = values[side] - found.means[side];

            found.means[side] += distance * (weight / total);
            found.deviations[side] += weight * distance * (values[side] - found.means[side]);
        }
    }
    if (found.count < 2)
        return found;
    /* The jackknife: how far the change moves when each pair is left out. */
    for (size_t i = 0; i < pairs->weights.count; i++) {
        double weight = weighted ? pairs->weights.items[i] : 1;
        double distance =
            (value_at(entry, b, i) - found.means[1]) - (value_at(entry, a, i) - found.means[0]);

        if (!isnan(distance))
            spread += pow(distance * weight / (total - weight), 2);
    }
    count = (double)found.count;
    for (enum side side = 0; side < SIDE_COUNT; side++)
        found.deviations[side] =
            sqrt(fmax(found.deviations[side], 0) / total * count / (count - 1));
    found.error = sqrt(spread * (count - 1) / count);
    found.freedom = (unsigned)fmax(round(total * total / squares) - 1, 1);
    return found;
}

/* A value that most runs could not give is not to be trusted in the rest. */
static void settle_side(struct entry *entry, enum side side, const struct estimate *found)
{
    struct measurement *own = &entry->sides[side];
    bool is_flawed = own->history.flaw.reason && 2 * found->count < entry->pairs->weights.count;

    if (!own->present)
        return;
    own->runs = found->count;
    own->deviation = found->deviations[side];
    own->cell = own->history.good;
    own->cell.value = found->means[side];
    if (own->cell.value != (double)own->cell.count)
        own->cell.flags &= (uint16_t)~PMUX_CELL_WHOLE;
    if (is_flawed)
        own->cell = own->history.flaw;
    else if (!found->count)
        own->cell = (struct pmux_cell){.reason = "no whole pair of runs has it"};
}

void pairs_settle(struct entry *entry)
{
    struct estimate both = estimate(entry, SIDE_A, SIDE_B, true);

    for (enum side side = 0; side < SIDE_COUNT; side++) {
        struct estimate own = both;

        if (2 * both.count < entry->pairs->weights.count)
            own = estimate(entry, side, side, true);
        settle_side(entry, side, &own);
    }
    entry->error = both.error;
    entry->freedom = both.freedom;
}

double pairs_strict_margin(const struct entry *entry)
{
    return entry->freedom ? student_limit(entry->freedom, STRICT_TAILS) * entry->error : INFINITY;
}

bool pairs_are_enough(struct entry *elapsed)
{
    size_t count = elapsed->pairs->weights.count;
    double baseline, margin;

    pairs_settle(elapsed);
    baseline = elapsed->sides[SIDE_A].cell.value;
    elapsed->change = elapsed->sides[SIDE_B].cell.value - baseline;
    margin = pairs_strict_margin(elapsed);
    return (count >= PAIRS_FOR_CHANGE && margin <= SHARE_OF_CHANGE * fabs(elapsed->change)) ||
           (count >= PAIRS_FOR_NONE && margin <= SHARE_OF_TIME * baseline);
}

void pairs_check_weights(struct pairing *pairs, const struct entry *elapsed)
{
    struct estimate weighted = estimate(elapsed, SIDE_A, SIDE_B, true);
    struct estimate plain = estimate(elapsed, SIDE_A, SIDE_B, false);
    double expected = plain.means[SIDE_A] * weighted.means[SIDE_B] / weighted.means[SIDE_A];

    if (plain.freedom && fabs(plain.means[SIDE_B] - expected) >
                             student_limit(plain.freedom, 10 * STRICT_TAILS) * plain.error)
        FOR_EACH (weight, pairs->weights)
            *weight = 1;
}
