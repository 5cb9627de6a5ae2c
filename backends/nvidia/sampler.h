/* PM sampling of one GPU, from pmux's own process: it sees the whole device, so one sampler serves
 * all the processes of the command. Dispatches wait here until their samples have been read. */
#ifndef BACKENDS_NVIDIA_SAMPLER_H
#define BACKENDS_NVIDIA_SAMPLER_H

#include "backends/nvidia/nvidia.h"

#include <pthread.h>

struct sampler;

/* `lock` guards the log, and what waits in the sampler. Sampling ends by itself at *closes_ns.
 */
int sampler_start(struct nvidia *self, const struct gpu *gpu, const struct pmux_group *group,
                  pthread_mutex_t *lock, const _Atomic uint64_t *closes_ns, struct sampler **out,
                  struct pmux_error *error);

/* With the lock held. A copy only takes its share of the counts. */
int sampler_add(struct sampler *sampler, const struct activity *activity);

/* In this order; both accept NULL. The second waits at most a few seconds after the first, gives
 * the log every dispatch that is left, and frees the sampler. */
void sampler_stop(struct sampler *sampler);
int sampler_finish(struct sampler *sampler);

#endif
