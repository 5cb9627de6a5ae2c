/* Turns the kernel's records into pmux's, whether they come from a ring or from a perf.data. Zero a
 * decoder, fill in its first block, add the events' ids, and give it records in the order of their
 * times (queue.h). Calls return 0, -ENOMEM, -EBADMSG for a damaged record, or the sink's failure.
 */
#ifndef LIB_PERF_RECORDS_DECODER_H
#define LIB_PERF_RECORDS_DECODER_H

#include "lib/perf_records/layout.h"
#include "lib/support/map.h"

enum { PERF_BUILD_ID_LIMIT = 20, PERF_NAME_SIZE = 16 };

/* The caller owns it, and keeps it in place while the decoder lives. */
struct perf_decoded_event {
    struct perf_event_attr attr;
    const char *name, *device;   /* without a name, the event is only a helper, and gives nothing */
    struct pmux_reading reading; /* what its readings are, but for their value */
};

struct perf_thread_name {
    char text[PERF_NAME_SIZE];
};

struct perf_decoder {
    const struct pmux_sink *sink; /* only `record` is called */
    uint32_t run;
    uint32_t machine; /* that the records come from, as ELF numbers it */

    uint64_t lost_in_rings, lost_samples;
    bool throttled;

    const struct perf_decoded_event *first_event;
    struct map ids;
    ARRAY_OF(const struct perf_decoded_event *) event_of_id;
    struct map paths;
    ARRAY_OF(const char *) build_id_of_path;
    struct arena build_ids;
    struct map threads;
    ARRAY_OF(struct perf_thread_name) name_of_thread;
    struct map counters; /* an id and a thread */
    ARRAY_OF(uint64_t) latest_count;
    ARRAY_OF(struct pmux_frame) frames;
    ARRAY_OF(struct pmux_reading) readings;
};

/* An event has an id for each place where it is open. */
int perf_decoder_add_id(struct perf_decoder *decoder, const struct perf_decoded_event *event,
                        uint64_t id);

/* For mappings of `path` whose records carry no build id. */
int perf_decoder_add_build_id(struct perf_decoder *decoder, const char *path, const uint8_t *id,
                              size_t size);

/* The event that wrote the record, or NULL. It changes nothing, so another thread may be decoding.
 */
const struct perf_decoded_event *perf_decoder_find(const struct perf_decoder *decoder,
                                                   const struct perf_event_header *record);

int perf_decoder_take(struct perf_decoder *decoder, const struct perf_event_header *record);

/* Names a thread that began before the records did. */
int perf_decoder_name(struct perf_decoder *decoder, uint32_t pid, uint32_t tid, const char *name);

void perf_decoder_free(struct perf_decoder *decoder);

/* For sample_regs_user: the registers that unwinding can use; 0 if it cannot be done there. */
uint64_t perf_unwinding_registers(uint32_t machine);

/* samples.c's part of perf_decoder_take. */
int perf_decoder_take_sample(struct perf_decoder *decoder, const struct perf_event_header *record);

#endif
