#include "core/regions/channel.h"

#include "core/regions/handover.h"
#include "core/regions/replay.h"

#include <stdlib.h>

enum { NOTED_SET_UP_NS = 50 * 1000 * 1000, NOTED_SET_UP_PARTS = 20 };

struct region_channel {
    struct shared_memory memory;
    struct replay_options options;
    struct pmux_error failure;
};

/* Most commands have no regions, so a limit that leaves no room for them must not stop the run. */
int region_channel_open(const struct request *request, const struct pmux_launch *launch,
                        const struct region_pass *place, struct region_channel **out,
                        struct pmux_error *error)
{
    struct region_channel *channel = calloc(1, sizeof *channel);

    if (!channel)
        return fail_memory(error);
    channel->options = (struct replay_options){.run = place->run,
                                               .pass = place->pass,
                                               .group_base = place->group_base,
                                               .pass_base = place->pass_base,
                                               .has_ended = true};
    if (handover_offer(request, place->pass, launch, &channel->memory, &channel->failure) == 0)
        store_in(&channel->memory).header->takes_totals = place->takes_totals;
    *out = channel;
    return 0;
}

void *region_channel_share(void *channel, const char *name, size_t size)
{
    struct store store = store_in(&((struct region_channel *)channel)->memory);

    return store.header ? store_share(&store, name, size) : NULL;
}

int region_channel_make_up(struct region_channel *channel, const struct pmux_sink *sink,
                           struct pmux_reading *readings, size_t count, struct pmux_error *error)
{
    struct store store = store_in(&channel->memory);
    int rc = store.header ? replay_totals(&store, &channel->options, sink, readings, count) : 0;

    return rc == -ENOMEM ? fail_memory(error) : rc;
}

static int note_set_up(const struct store *store, const struct pmux_sink *sink, uint64_t elapsed_ns)
{
    uint64_t set_up_ns = store->header->set_up_ns;

    if (set_up_ns < NOTED_SET_UP_NS || set_up_ns < elapsed_ns / NOTED_SET_UP_PARTS)
        return 0;
    return sink_note(
        sink, PMUX_LEVEL_WARNING,
        "pmux took %.0f ms of CPU time to set up regions, once in each process, and the totals "
        "include that; begin a region before forking, and the children share the set-up",
        (double)set_up_ns / 1e6);
}

int region_channel_collect(struct region_channel *channel, const struct pmux_sink *sink,
                           uint64_t delay_ns, uint64_t elapsed_ns, struct pmux_error *error)
{
    struct store store = store_in(&channel->memory);
    int rc;

    if (!store.header)
        return sink_note(sink, PMUX_LEVEL_INFO, "regions are not counted: %s",
                         channel->failure.message);
    if ((rc = replay_store(&store, &channel->options, sink, error)) <= 0)
        return rc;
    rc = note_set_up(&store, sink, elapsed_ns);
    if (rc >= 0 && delay_ns)
        rc = sink_note(sink, PMUX_LEVEL_WARNING,
                       "regions are counted during the delay too; leave a warm-up out of them with "
                       "pmux_pause");
    return rc < 0 ? rc : 0;
}

void region_channel_close(struct region_channel *channel)
{
    if (!channel)
        return;
    shared_memory_close(&channel->memory);
    free(channel);
}
