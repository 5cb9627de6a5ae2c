/* One thread on a simulated PMU, behind the kernel's interface: one group of counters, their mapped
 * pages, and Intel's slots with their packed shares. A register that the thread's present core
 * does not hold for it is fatal to read, as it can be on hardware. */
#ifndef SIMULATED_PMU_H
#define SIMULATED_PMU_H

#include <stdbool.h>
#include <stdint.h>

enum { SIM_SLOTS = 0x400, SIM_FIRST_SHARE = 0x8000, SIM_SLOTS_PER_NS = 12 };

enum sim_place {
    SIM_COUNTING,  /* on CPU 0 */
    SIM_CROWDED,   /* on CPU 0, while another group has the counters */
    SIM_ELSEWHERE, /* on CPU 1, which lacks this PMU */
};

extern struct sim {
    bool forbids_user_reads;
    uint8_t shares[4]; /* of the slots, in 255ths */
    int system_calls;  /* reads of the group */
    /* The thread moves to `interrupt_to` just before this many more register reads. */
    int interrupt_in;
    enum sim_place interrupt_to;
} sim;

/* Runs the thread. An ordinary event counts its `config` in each nanosecond. */
void sim_run(uint64_t ns);
void sim_move(enum sim_place to);

#endif
