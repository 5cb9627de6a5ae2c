/* Holds records until they can be decoded in the order of their times: a sample on one CPU must
 * follow the mapping that another CPU recorded. A zeroed queue is empty. Results are a decoder's.
 */
#ifndef LIB_PERF_RECORDS_QUEUE_H
#define LIB_PERF_RECORDS_QUEUE_H

#include "lib/perf_records/decoder.h"

struct perf_queued {
    uint64_t time, arrival;
    struct perf_event_header *record;
};

struct perf_queue {
    ARRAY_OF(struct perf_queued) entries;
    size_t bytes;
    uint64_t arrivals, latest_time;
};

/* Copies the record, without the room for a stack that the kernel did not fill. */
int perf_queue_add(struct perf_queue *queue, const struct perf_decoder *decoder,
                   const struct perf_event_header *record);

/* Empties `from` into `queue`. */
int perf_queue_take_all(struct perf_queue *queue, struct perf_queue *from);

/* Decodes and drops the records up to a time. */
int perf_queue_deliver(struct perf_queue *queue, struct perf_decoder *decoder, uint64_t until);

void perf_queue_free(struct perf_queue *queue);

#endif
