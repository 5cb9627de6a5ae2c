/* Where the fields of the kernel's records lie, which their event's `sample_type` decides; see
 * perf_event_open(2). A record is aligned to 8 bytes and header.size bytes long, and nothing else
 * about it is trusted, since it may come from a file. */
#ifndef LIB_PERF_RECORDS_LAYOUT_H
#define LIB_PERF_RECORDS_LAYOUT_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    PERF_RECORD_LIMIT = 1 << 16, /* bytes */
    PERF_READ_LOST = 1 << 4      /* PERF_FORMAT_LOST, of Linux 6.0 */
};

/* What an event does not record is zero. The pointers lead into the record. */
struct perf_sample {
    uint64_t id, ip, time, address, period, weight;
    uint32_t pid, tid, cpu;
    const uint64_t *members; /* of a group that was read: each has its count, then its id */
    uint64_t member_count, member_words;
    const uint64_t *chain;
    uint64_t chain_length;
    uint64_t registers_abi;
    const uint64_t *registers; /* of user mode, one for each bit of sample_regs_user */
    const uint64_t *stack;     /* follows its reserved size, and is followed by its filled size */
    uint64_t stack_reserved, stack_filled;
};

/* False if the record is too short for its fields. */
bool perf_sample_parse(const struct perf_event_attr *attr, const struct perf_event_header *record,
                       struct perf_sample *sample);

/* The id of a record's event, or 0. All events that share a ring or a file keep it in the same
 * place, so `attr` may be that of any. */
uint64_t perf_record_id(const struct perf_event_attr *attr, const struct perf_event_header *record);

/* The time at the end of a record that is no sample, or 0. */
uint64_t perf_record_time(const struct perf_event_attr *attr,
                          const struct perf_event_header *record);

#endif
