#include "backends/nvidia/attribution.h"

#include "lib/nvidia_metrics/behavior.h"
#include "lib/support/arena.h"

#include <math.h>
#include <string.h>

/* Who was there during one sample. Times are nanoseconds, summed over works. */
struct occupancy {
    size_t works;
    double busy;
    const char *name; /* NULL if there were several */
    double expected;  /* of the metric at hand, by the works whose rates are known */
    double unknown;   /* the time of the others */
};

struct place {
    size_t first, end; /* the samples that a work overlaps */
    double sampled;    /* nanoseconds */
    double rate;       /* of the metric at hand; NaN if it is not known */
};

struct sharing {
    const struct samples *samples;
    const struct work *works;
    size_t work_count;
    struct occupancy *occupancies;
    struct place *places;
    size_t metric;
    enum behavior behavior;
    bool kernels_only;
};

static double length_of(const struct sharing *sharing, size_t sample)
{
    const struct period *period = &sharing->samples->periods.items[sample];

    return (double)(period->end_ns - period->begin_ns);
}

static double overlap(const struct sharing *sharing, size_t index, size_t sample)
{
    const struct period *period = &sharing->samples->periods.items[sample];
    const struct work *work = &sharing->works[index];

    return (double)((work->end_ns < period->end_ns ? work->end_ns : period->end_ns) -
                    (work->begin_ns > period->begin_ns ? work->begin_ns : period->begin_ns));
}

static double value_of(const struct sharing *sharing, size_t sample)
{
    const struct samples *samples = sharing->samples;

    return samples->values.items[sample * samples->metric_count + sharing->metric];
}

/* In a unit that adds up over samples. */
static double amount_of(const struct sharing *sharing, size_t sample)
{
    return value_of(sharing, sample) *
           (sharing->behavior == BEHAVIOR_RATE ? length_of(sharing, sample) : 1);
}

static void locate(struct sharing *sharing, size_t index)
{
    const struct period *periods = sharing->samples->periods.items;
    const struct work *work = &sharing->works[index];
    struct place *place = &sharing->places[index];
    size_t count = sharing->samples->periods.count;

    for (size_t high = count; place->first < high;) {
        size_t middle = (place->first + high) / 2;

        if (periods[middle].end_ns <= work->begin_ns)
            place->first = middle + 1;
        else
            high = middle;
    }
    place->end = place->first;
    while (work->begin_ns < work->end_ns && place->end < count &&
           periods[place->end].begin_ns < work->end_ns)
        place->sampled += overlap(sharing, index, place->end++);
}

static bool takes_part(const struct sharing *sharing, size_t index)
{
    return sharing->works[index].is_kernel || !sharing->kernels_only;
}

static void count_occupants(struct sharing *sharing)
{
    memset(sharing->occupancies, 0, sharing->samples->periods.count * sizeof(struct occupancy));
    for (size_t i = 0; i < sharing->work_count; i++) {
        const struct place *place = &sharing->places[i];
        const char *name = sharing->works[i].name;

        for (size_t s = place->first; s < place->end && takes_part(sharing, i); s++) {
            struct occupancy *occupancy = &sharing->occupancies[s];

            occupancy->name = !occupancy->works++ || occupancy->name == name ? name : NULL;
            occupancy->busy += overlap(sharing, i, s);
        }
    }
}

static double own_part(const struct sharing *sharing, size_t index, size_t sample)
{
    const struct occupancy *occupancy = &sharing->occupancies[sample];

    return occupancy->name ? 1 : overlap(sharing, index, sample) / occupancy->busy;
}

static double own_rate(const struct sharing *sharing, size_t index)
{
    const struct place *place = &sharing->places[index];
    double amount = 0, time = 0;

    for (size_t s = place->first; s < place->end; s++) {
        if (sharing->occupancies[s].works == 1 &&
            overlap(sharing, index, s) >= length_of(sharing, s)) {
            amount += amount_of(sharing, s);
            time += length_of(sharing, s);
        }
    }
    return time > 0 ? amount / time : NAN;
}

static void predict(struct sharing *sharing)
{
    for (size_t i = 0; i < sharing->work_count; i++) {
        struct place *place = &sharing->places[i];

        if (!takes_part(sharing, i))
            continue;
        place->rate = own_rate(sharing, i);
        for (size_t s = place->first; s < place->end; s++) {
            if (isnan(place->rate))
                sharing->occupancies[s].unknown += overlap(sharing, i, s);
            else
                sharing->occupancies[s].expected += place->rate * overlap(sharing, i, s);
        }
    }
}

/* The shares of one sample add up to its amount. */
static double share_of(const struct sharing *sharing, size_t index, size_t sample)
{
    const struct occupancy *occupancy = &sharing->occupancies[sample];
    double rate = sharing->places[index].rate, time = overlap(sharing, index, sample);
    double amount = amount_of(sharing, sample), rest = amount - occupancy->expected;

    if (isnan(rate))
        return rest < 0 ? 0 : rest * time / occupancy->unknown;
    if (occupancy->unknown > 0 && rest >= 0)
        return rate * time;
    return amount *
           (occupancy->expected > 0 ? rate * time / occupancy->expected : time / occupancy->busy);
}

static double value_for(const struct sharing *sharing, size_t index)
{
    const struct place *place = &sharing->places[index];
    const struct work *work = &sharing->works[index];
    double total = 0, weights = 0;

    for (size_t s = place->first; s < place->end; s++) {
        double time = overlap(sharing, index, s);

        if (sharing->behavior == BEHAVIOR_CLOCK) {
            total += value_of(sharing, s) * time / length_of(sharing, s);
        } else if (sharing->behavior != BEHAVIOR_LEVEL) {
            total += share_of(sharing, index, s);
        } else if (!isnan(value_of(sharing, s))) { /* a ratio has none where nothing happened */
            total += value_of(sharing, s) * time * own_part(sharing, index, s);
            weights += time * own_part(sharing, index, s);
        }
    }
    if (sharing->behavior == BEHAVIOR_LEVEL)
        return weights > 0 ? total / weights : NAN;
    if (sharing->behavior == BEHAVIOR_RATE)
        return total / place->sampled;
    return total * (double)(work->end_ns - work->begin_ns) / place->sampled;
}

static double coverage_of(const struct sharing *sharing, size_t index)
{
    const struct place *place = &sharing->places[index];
    const struct work *work = &sharing->works[index];
    double own = 0;

    for (size_t s = place->first; s < place->end; s++)
        own += overlap(sharing, index, s) * own_part(sharing, index, s);
    return own > 0 ? own / (double)(work->end_ns - work->begin_ns) : 0;
}

int attribute(const struct samples *samples, const struct work *works, size_t work_count,
              double *values, double *coverage)
{
    struct arena memory = {0};
    struct sharing sharing = {.samples = samples,
                              .works = works,
                              .work_count = work_count,
                              .occupancies =
                                  ARENA_NEW(&memory, struct occupancy, samples->periods.count + 1),
                              .places = ARENA_NEW(&memory, struct place, work_count + 1)};

    if (memory.failed) {
        arena_free(&memory);
        return -ENOMEM;
    }
    for (size_t i = 0; i < work_count; i++)
        locate(&sharing, i);
    count_occupants(&sharing);
    for (size_t i = 0; i < work_count; i++)
        coverage[i] = coverage_of(&sharing, i);
    for (; sharing.metric < samples->metric_count; sharing.metric++) {
        sharing.behavior = behavior_of(samples->names[sharing.metric]);
        sharing.kernels_only = is_inside_sm(samples->names[sharing.metric]);
        count_occupants(&sharing);
        predict(&sharing);
        for (size_t i = 0; i < work_count; i++)
            values[i * samples->metric_count + sharing.metric] =
                coverage[i] > 0 && takes_part(&sharing, i) ? value_for(&sharing, i) : NAN;
    }
    arena_free(&memory);
    return 0;
}
