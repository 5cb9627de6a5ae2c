#include "core/regions/together.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double SLACK = 1.04;

static double density_of(const struct visits *visits)
{
    return fmin(visits->inside_ns / fmax(visits->last_ns - visits->first_ns, 1), 1);
}

static int by_path_and_density(const void *left, const void *right)
{
    const struct visits *a = left, *b = right;
    int order = strcmp(a->path, b->path);

    return order ? order : (density_of(a) < density_of(b)) - (density_of(a) > density_of(b));
}

/* The time between two of the threads' first and last edges. */
struct stretch {
    double begin_ns;
    size_t next_free; /* itself, until some thread has covered it */
};

static int by_time(const void *left, const void *right)
{
    const struct stretch *a = left, *b = right;

    return (a->begin_ns > b->begin_ns) - (a->begin_ns < b->begin_ns);
}

static size_t first_free(struct stretch *stretches, size_t at)
{
    while (stretches[at].next_free != at)
        at = stretches[at].next_free = stretches[stretches[at].next_free].next_free;
    return at;
}

/* Each moment counts as far as the thread that was inside most, of those that had begun and not
 * ended. 0 if the longest thread's time is right. `stretches` has room for two for each. */
static double estimate(const struct visits *threads, size_t count, struct stretch *stretches)
{
    double longest_ns = 0, covered_ns = 0, inside_ns = 0;
    size_t edges = 0;

    for (size_t i = 0; i < count; i++) {
        stretches[2 * i].begin_ns = threads[i].first_ns;
        stretches[2 * i + 1].begin_ns = threads[i].last_ns;
    }
    qsort(stretches, 2 * count, sizeof *stretches, by_time);
    for (size_t i = 0; i < 2 * count; i++)
        if (!edges || stretches[i].begin_ns > stretches[edges - 1].begin_ns) {
            stretches[edges] = (struct stretch){stretches[i].begin_ns, edges};
            edges++;
        }
    for (const struct visits *thread = threads; thread < threads + count; thread++) {
        const struct stretch *first = bsearch(&(struct stretch){.begin_ns = thread->first_ns},
                                              stretches, edges, sizeof *stretches, by_time);

        longest_ns = fmax(longest_ns, thread->inside_ns);
        for (size_t at = first_free(stretches, (size_t)(first - stretches));
             stretches[at].begin_ns < thread->last_ns; at = first_free(stretches, at)) {
            double length_ns = stretches[at + 1].begin_ns - stretches[at].begin_ns;

            covered_ns += length_ns;
            inside_ns += length_ns * density_of(thread);
            stretches[at].next_free = at + 1;
        }
    }
    return covered_ns > SLACK * longest_ns ? fmin(fmax(inside_ns, longest_ns), 0x1p63) : 0;
}

int together_send(struct together *together, uint32_t run, const struct pmux_sink *sink)
{
    struct visits *all = together->all.items;
    size_t count = together->all.count;
    struct stretch *stretches;
    int rc = 0;

    if (count < 2)
        return 0;
    if (!(stretches = calloc(2 * count, sizeof *stretches)))
        return -ENOMEM;
    qsort(all, count, sizeof *all, by_path_and_density);
    for (size_t first = 0, end = 0; first < count && rc >= 0; first = end) {
        struct pmux_row row = {.size = sizeof row,
                               .run = run,
                               .region = all[first].path,
                               .reading_stride = sizeof *row.readings};

        while (end < count && strcmp(all[end].path, row.region) == 0)
            end++;
        if (end - first > 1)
            row.duration_ns = (uint64_t)estimate(all + first, end - first, stretches);
        if (row.duration_ns)
            rc = sink->row(sink, &row);
    }
    free(stretches);
    return rc;
}
