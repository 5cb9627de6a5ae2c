/* The capture window, as the command sees it. pmux cuts the records exactly, so this may take the
 * window for open where it is not sure. */
#include "lib/support/window.h"
#include "lib/channel/ring.h"
#include "lib/channel/writer.h"
#include "lib/support/clock.h"

static atomic_int open_ranges;
static _Atomic uint64_t last_open_ns;
static atomic_bool opens_in_other_threads;
static _Thread_local bool has_chosen_launch; /* as its latest */

static bool is_named(const struct ring *ring, const char *range)
{
    return window_names(&(struct window){.range = ring->range}, range);
}

static bool path_has_name(const struct ring *ring, const char *path)
{
    while (path && *path) {
        char name[RING_RANGE_SIZE];
        size_t length = 0;

        for (; *path && *path != '/'; path++) {
            path += *path == '\\' && path[1];
            if (length + 1 < sizeof name)
                name[length++] = *path;
        }
        name[length] = '\0';
        if (is_named(ring, name))
            return true;
        path += *path == '/';
    }
    return false;
}

/* A thread sees only its own regions. So the first thread goes by its own until another one is
 * found in the window, and the others, which may work on its behalf, are always traced. */
static bool is_open_by_region(const struct ring *ring, const char *region)
{
    static _Thread_local uint32_t first_thread;
    bool is_inside = path_has_name(ring, region);

    if (!channel_has_regions())
        return false;
    if (!first_thread)
        first_thread = (uint32_t)getpid();
    if (channel_thread_id() == first_thread)
        return is_inside || opens_in_other_threads;
    if (is_inside)
        opens_in_other_threads = true;
    return true;
}

bool channel_numbers_launches(void)
{
    return ring_joined() && ring_joined()->numbers_launches;
}

uint64_t channel_count_launch(uint64_t device)
{
    struct ring_launches *launches = ring_launches_of(ring_joined(), device);
    uint64_t number = launches ? ++launches->count : 0;

    has_chosen_launch = launches && number >= launches->first && number <= launches->last;
    return number;
}

bool channel_window_is_open(uint64_t now_ns, const char *region)
{
    const struct ring *ring = ring_joined();

    if (ring && ring->is_by_number) {
        if (has_chosen_launch)
            last_open_ns = now_ns;
        return has_chosen_launch;
    }
    if (!ring || !ring->range[0])
        return channel_window_meets(now_ns, now_ns);
    if (open_ranges > 0)
        return true;
    if (!is_open_by_region(ring, region))
        return false;
    last_open_ns = now_ns;
    return true;
}

bool channel_window_meets(uint64_t begin_ns, uint64_t end_ns)
{
    const struct ring *ring = ring_joined();

    if (ring && (ring->range[0] || ring->is_by_number))
        return open_ranges > 0 || last_open_ns >= begin_ns;
    return ring && end_ns >= ring->opens_ns && begin_ns <= ring->closes_ns;
}

bool channel_window_enter(const char *range)
{
    const struct ring *ring = ring_joined();

    if (!ring || !is_named(ring, range))
        return false;
    open_ranges++;
    return true;
}

void channel_window_leave(void)
{
    last_open_ns = clock_now_ns();
    open_ranges--;
}
