/* What `pmux verify` and its workload program agree on. The program is lib/pmux/helpers/workload,
 * and is run as `workload NAME AMOUNT`. */
#ifndef CLI_VERIFY_WORKLOAD_PROTOCOL_H
#define CLI_VERIFY_WORKLOAD_PROTOCOL_H

/* A workload that has a set-up does the work itself in this region. */
#define WORKLOAD_REGION "work"

/* What `stores` writes to. A position-independent program leaves this address free. */
#define WORKLOAD_WATCHED 0x20000000

/* Exit statuses that say why a workload cannot run here. */
enum workload_refusal {
    WORKLOAD_NO_MEMORY = 3,
    WORKLOAD_NO_CODE,
    WORKLOAD_NO_USER_READS,
    WORKLOAD_NO_READ_COUNT,
    WORKLOAD_REFUSAL_END
};

#endif
