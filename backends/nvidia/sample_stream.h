/* The stream of PM samples from one GPU, as CUPTI gives it. One thread uses it at a time.
 *
 * The hardware does not wait for its reader. Each decoding empties the hardware's buffer into an
 * image of a fixed size, and what does not fit there is dropped. */
#ifndef BACKENDS_NVIDIA_SAMPLE_STREAM_H
#define BACKENDS_NVIDIA_SAMPLE_STREAM_H

#include "backends/nvidia/attribution.h"
#include "backends/nvidia/nvidia.h"

enum { IMAGE_SAMPLES = 2048 };

struct sample_stream {
    const struct gpu *gpu;
    struct schedule schedule;
    uint64_t interval_ns;
    CUpti_PmSampling_Object *object;
    bool is_running;
    uint8_t *image;
    size_t image_size;
    uint64_t clock_offset; /* from CUPTI's time to CLOCK_MONOTONIC */
};

struct batch {
    size_t count;
    bool was_cut;    /* samples after these were dropped */
    bool overflowed; /* and the hardware takes no more until it is started again */
};

/* Close the stream whatever the result. */
int stream_open(struct sample_stream *stream, const struct gpu *gpu, const struct pmux_group *group,
                struct pmux_error *error);
void stream_close(struct sample_stream *stream);

/* Begins afresh: what was not decoded is gone. */
int stream_start(struct sample_stream *stream, uint64_t interval_ns, struct pmux_error *error);
int stream_stop(struct sample_stream *stream, struct pmux_error *error);

/* Replaces the batch before. */
int stream_decode(struct sample_stream *stream, struct batch *batch, struct pmux_error *error);

/* Evaluates one sample of the batch, which is slow. 1, or 0 for one that has no real beginning. */
int stream_read(const struct sample_stream *stream, size_t index, struct period *period,
                double *values, struct pmux_error *error);

#endif
