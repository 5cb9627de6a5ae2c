/* What a library inside the command tells its backend. */
#ifndef LIB_CHANNEL_MESSAGE_H
#define LIB_CHANNEL_MESSAGE_H

#include <stdint.h>

/* Longer text is cut. */
enum { MESSAGE_TEXT_LIMIT = 16384, MESSAGE_VALUE_LIMIT = 1024 };

enum message_kind {
    MESSAGE_DISPATCH = 1,
    MESSAGE_COPY,
    MESSAGE_SPAN,
    MESSAGE_CALL,
    MESSAGE_MEMORY,  /* the last of the kinds that are records */
    MESSAGE_DEVICE,  /* before the first use of `device`: its `name`, and its model as `detail` */
    MESSAGE_WARNING, /* `name` is for the reader of the report */
    MESSAGE_START,   /* a process has begun to use the accelerator's interface */
    MESSAGE_WINDOW,  /* it has reached the capture window */
    MESSAGE_UNSEEN,  /* work runs that will have no records; `name` says why */
    MESSAGE_KIND_END
};

struct message_numbers {
    uint32_t kind;
    uint32_t pid; /* filled in by channel_send */
    uint32_t tid;
    uint32_t value_count;
    uint32_t flags; /* enum pmux_record_marks */
    uint32_t reserved;
    uint64_t device; /* a key that means the same device in every process */
    uint64_t begin_ns, end_ns, launch_ns;
    uint64_t queue, grid, workgroup, bytes;
    uint64_t number; /* of a dispatch's launch, where the channel numbers them; otherwise 0 */
    uint64_t graph;  /* that launched a dispatch; 0 for a direct launch */
};

struct message {
    struct message_numbers is;
    const char *name;     /* never NULL on arrival */
    const char *detail;   /* a record's region; likewise */
    const double *values; /* a dispatch's counters */
};

#endif
