#include "core/regions/sampled.h"

#include "core/analysis/sums.h"
#include "lib/support/buffer.h"

#include <stdlib.h>
#include <string.h>

struct sampled_sum {
    int parent;
    uint32_t row_count;                   /* over 1 where a thread's id came into use again */
    double value, enabled_ns, running_ns; /* without those of the regions inside */
    double scaled;
};

static void write_key(struct buffer *text, struct sampled_key key, size_t path_length)
{
    text->length = 0;
    buffer_add(text, (uint32_t[]){key.pid, key.tid, key.series}, 3 * sizeof(uint32_t));
    buffer_add(text, key.path, path_length);
}

static int find(const struct sampled *sampled, struct sampled_key key, size_t path_length)
{
    struct buffer text = {0};
    int index;

    write_key(&text, key, path_length);
    index = text.failed ? -1 : map_find(&sampled->keys, text.data, text.length);
    buffer_free(&text);
    return index;
}

static void add_to(struct sampled_sum *sum, double sign, double value,
                   const struct pmux_reading *times)
{
    sum->value += sign * value;
    sum->enabled_ns += sign * (double)times->enabled_ns;
    sum->running_ns += sign * (double)times->running_ns;
}

bool sampled_add(struct sampled *sampled, struct sampled_key key, double value,
                 const struct pmux_reading *times)
{
    size_t length = strlen(key.path);
    int parent = find(sampled, key, region_parent_length(key.path, length)), index;
    struct buffer text = {0};

    write_key(&text, key, length);
    index = text.failed ? -1 : map_add(&sampled->keys, text.data, text.length);
    buffer_free(&text);
    if (index < 0 || !ARRAY_EXTEND(sampled->sums, (size_t)index + 1))
        return false;
    sampled->sums.items[index].parent = parent < index ? parent : -1;
    sampled->sums.items[index].row_count++;
    add_to(&sampled->sums.items[index], 1, value, times);
    if (parent >= 0)
        add_to(&sampled->sums.items[parent], -1, value, times);
    return true;
}

void sampled_finish(struct sampled *sampled)
{
    for (size_t i = sampled->sums.count; i-- > 0;) {
        struct sampled_sum *sum = &sampled->sums.items[i];

        if (sum->running_ns > 0 && sum->enabled_ns > sum->running_ns)
            sum->value *= sum->enabled_ns / sum->running_ns;
        sum->scaled += sum->value;
        if (sum->parent >= 0)
            sampled->sums.items[sum->parent].scaled += sum->scaled;
        /* Its last call is still open, so the regions inside have counted more than it has. */
        if (sum->value < 0 || sum->enabled_ns < sum->running_ns || sum->running_ns < 0)
            sum->row_count = 0;
    }
}

double sampled_scale(const struct sampled *sampled, struct sampled_key key, double value,
                     const struct pmux_reading *times)
{
    int index = find(sampled, key, strlen(key.path));

    if (index >= 0 && sampled->sums.items[index].row_count == 1)
        return sampled->sums.items[index].scaled;
    return value * (double)times->enabled_ns / (double)times->running_ns;
}

void sampled_free(struct sampled *sampled)
{
    map_free(&sampled->keys);
    free(sampled->sums.items);
}
