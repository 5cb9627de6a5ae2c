#include "core/analysis/peers.h"

/* Traces of one job start and stop a few collectives apart. */
static const double COUNT_SLACK = 1.1, LEAST_LEAD = 1.02;

int peers_add(struct peers *peers, struct manifest *manifest, size_t device, uint64_t duration_ns)
{
    for (size_t i = peers->count; i-- && peers->items[i].part == manifest->part;)
        if (peers->items[i].device == device) {
            peers->items[i].kernels++;
            peers->items[i].total_ns += duration_ns;
            return 0;
        }
    return ARRAY_PUSH(*peers, (struct peer){manifest->part, device, 1, duration_ns})
               ? 0
               : manifest_no_memory(manifest);
}

static double mean_ns(const struct peer *peer)
{
    return (double)peer->total_ns / (double)peer->kernels;
}

void peers_remark(const struct peers *peers, struct manifest *manifest)
{
    const struct peer *last = peers->items;
    bool has_ranks = manifest->parts.count > 1;
    double others_ns = 0;

    if (peers->count < 2)
        return;
    FOR_EACH (peer, *peers)
        if (mean_ns(peer) < mean_ns(last))
            last = peer;
    FOR_EACH (peer, *peers) {
        double ratio = (double)peer->kernels / (double)last->kernels;

        if (ratio > COUNT_SLACK || ratio < 1 / COUNT_SLACK) {
            manifest_remark(manifest, PMUX_LEVEL_INFO,
                            "the accelerators ran different numbers of communication kernels, so "
                            "it is not known which one the others wait for");
            return;
        }
        if (peer != last)
            others_ns += mean_ns(peer) * (double)last->kernels / (double)(peers->count - 1);
    }
    if (others_ns > LEAST_LEAD * (double)last->total_ns)
        manifest_remark(manifest, PMUX_LEVEL_INFO,
                        "of these %zu, the others wait for %s%s: it joins communication last, and "
                        "spends %.3f ms there against their %.3f ms",
                        peers->count, has_ranks ? "rank " : "",
                        has_ranks ? manifest->parts.items[last->part].rank
                                  : manifest->hardware.devices.items[last->device].name,
                        (double)last->total_ns / 1e6, others_ns / 1e6);
}
