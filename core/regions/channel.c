#include "core/regions/channel.h"

#include "core/regions/handover.h"
#include "core/regions/replay.h"

#include <stdlib.h>
#include <unistd.h>

struct region_channel {
    int descriptor;
    struct store store;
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
    if (handover_offer(request, place->pass, launch, &channel->descriptor, &channel->store,
                       &channel->failure) < 0)
        store_unmap(&channel->store);
    *out = channel;
    return 0;
}

int region_channel_collect(struct region_channel *channel, const struct pmux_sink *sink,
                           struct pmux_error *error)
{
    int rc;

    if (!channel->store.header)
        return sink_note(sink, PMUX_LEVEL_INFO, "regions are not counted: %s",
                         channel->failure.message);
    rc = replay_store(&channel->store, &channel->options, sink, error);
    return rc < 0 ? rc : 0;
}

void region_channel_close(struct region_channel *channel)
{
    if (!channel)
        return;
    store_unmap(&channel->store);
    if (channel->descriptor >= 0)
        close(channel->descriptor);
    free(channel);
}
