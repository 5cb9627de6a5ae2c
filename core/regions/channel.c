#include "core/regions/channel.h"

#include "core/regions/handover.h"
#include "core/regions/replay.h"

#include <stdlib.h>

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

int region_channel_collect(struct region_channel *channel, const struct pmux_sink *sink,
                           struct pmux_error *error)
{
    struct store store = store_in(&channel->memory);
    int rc;

    if (!store.header)
        return sink_note(sink, PMUX_LEVEL_INFO, "regions are not counted: %s",
                         channel->failure.message);
    rc = replay_store(&store, &channel->options, sink, error);
    return rc < 0 ? rc : 0;
}

void region_channel_close(struct region_channel *channel)
{
    if (!channel)
        return;
    shared_memory_close(&channel->memory);
    free(channel);
}
