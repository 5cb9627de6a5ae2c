#include "core/regions/sampled.h"

#include "core/analysis/sums.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct sampled_sum {
    int parent, pool;                     /* the pool has the same region on all threads */
    uint32_t row_count;                   /* over 1 where a thread's id came into use again */
    double value, enabled_ns, running_ns; /* without those of the regions inside */
    double scaled, unknown_ns;            /* with them */
};

/* What was seen of less than this share of the time says nothing. */
static const double LEAST_COVERAGE = 0.001;

static bool write_key(struct buffer *text, struct sampled_key key, size_t path_length)
{
    text->length = 0;
    buffer_add(text, (uint32_t[]){key.pid, key.tid, key.series}, 3 * sizeof(uint32_t));
    buffer_add(text, key.path, path_length);
    return !text->failed;
}

static int find(struct sampled *sampled, struct sampled_key key, size_t path_length)
{
    struct buffer *text = &sampled->key;

    return write_key(text, key, path_length) ? map_find(&sampled->keys, text->data, text->length)
                                             : -1;
}

static void add_to(struct sampled_sum *sum, double sign, double value,
                   const struct pmux_reading *times)
{
    sum->value += sign * value;
    sum->enabled_ns += sign * (double)times->enabled_ns;
    sum->running_ns += sign * (double)times->running_ns;
}

static int add_key(struct sampled *sampled, struct sampled_key key)
{
    struct buffer *text = &sampled->key;
    int index = write_key(text, key, strlen(key.path))
                    ? map_add(&sampled->keys, text->data, text->length)
                    : -1;

    return index >= 0 && ARRAY_EXTEND(sampled->sums, (size_t)index + 1) ? index : -1;
}

bool sampled_add(struct sampled *sampled, struct sampled_key key, double value,
                 const struct pmux_reading *times)
{
    int parent = find(sampled, key, region_parent_length(key.path, strlen(key.path)));
    int pool = add_key(sampled, (struct sampled_key){.series = key.series, .path = key.path});
    int index = add_key(sampled, key);

    if (pool < 0 || index < 0)
        return false;
    sampled->sums.items[index].pool = pool;
    sampled->sums.items[index].parent = parent < index ? parent : -1;
    sampled->sums.items[index].row_count++;
    add_to(&sampled->sums.items[index], 1, value, times);
    if (parent >= 0)
        add_to(&sampled->sums.items[parent], -1, value, times);
    return true;
}

static bool is_unseen(const struct sampled_sum *sum)
{
    return sum->running_ns < LEAST_COVERAGE * sum->enabled_ns;
}

static void scale_own_time(struct sampled_sum *sum, const struct sampled_sum *pool)
{
    if (is_unseen(sum) && pool->running_ns > 0) {
        sum->value = pool->value * sum->enabled_ns / pool->running_ns;
        return;
    }
    sum->unknown_ns += is_unseen(sum) ? sum->enabled_ns : 0;
    if (sum->running_ns > 0 && sum->enabled_ns > sum->running_ns)
        sum->value *= sum->enabled_ns / sum->running_ns;
}

void sampled_finish(struct sampled *sampled)
{
    struct sampled_sum *sums = sampled->sums.items;

    FOR_EACH (sum, sampled->sums)
        if (sum->row_count && !is_unseen(sum) && sum->running_ns > 0 && sum->value >= 0) {
            sums[sum->pool].value += sum->value;
            sums[sum->pool].running_ns += sum->running_ns;
        }
    for (size_t i = sampled->sums.count; i-- > 0;) {
        struct sampled_sum *sum = &sums[i];

        if (!sum->row_count)
            continue;
        scale_own_time(sum, &sums[sum->pool]);
        sum->scaled += sum->value;
        if (sum->parent >= 0) {
            sums[sum->parent].scaled += sum->scaled;
            sums[sum->parent].unknown_ns += sum->unknown_ns;
        }
        /* Its last call is still open, so the regions inside have counted more than it has. */
        if (sum->value < 0 || sum->enabled_ns < sum->running_ns || sum->running_ns < 0)
            sum->row_count = 0;
    }
}

double sampled_scale(struct sampled *sampled, struct sampled_key key, double value,
                     const struct pmux_reading *times)
{
    int index = find(sampled, key, strlen(key.path));

    if (index >= 0 && sampled->sums.items[index].row_count == 1)
        return 2 * sampled->sums.items[index].unknown_ns > (double)times->enabled_ns
                   ? NAN
                   : sampled->sums.items[index].scaled;
    return value * (double)times->enabled_ns / (double)times->running_ns;
}

void sampled_free(struct sampled *sampled)
{
    buffer_free(&sampled->key);
    map_free(&sampled->keys);
    free(sampled->sums.items);
}
