/* What the backend and its libraries inside the command agree on. */
#ifndef BACKENDS_AMDGPU_PROTOCOL_H
#define BACKENDS_AMDGPU_PROTOCOL_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

/* ROCm's clock, unlike that of records, goes on while the machine is suspended. */
static inline uint64_t rocm_now_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_BOOTTIME, &now);
    return (uint64_t)now.tv_sec * 1000000000u + (uint64_t)now.tv_nsec;
}

/* The folder in which each process leaves a struct main_times, as the file PID_main. */
#define AMDGPU_FOLDER "PMUX_AMDGPU_FOLDER"
#define MAIN_SUFFIX "_main"

struct main_times {
    uint64_t begin_ns, end_ns; /* the end is 0 until the program exits */
};

/* The address of the struct gate of a pass with a capture window. */
#define AMDGPU_GATE "PMUX_AMDGPU_GATE"

enum gate_mode { GATE_BY_RANGE, GATE_BY_TIME, GATE_BY_NUMBER };

/* Shared memory, which tells each process when rocprofv3 is to record. A process numbers its
 * dispatches from 1, as the tool does, and processes are numbered in the order of their first. */
struct gate {
    uint32_t mode;
    bool writes_ranges, numbers_dispatches;
    char range[1024];
    _Atomic uint64_t opens_ns, closes_ns;
    uint64_t first_dispatch, last_dispatch;
    _Atomic uint32_t first_process; /* in the window. By time, the processes find it out. */

    /* From the processes. */
    _Atomic uint32_t process_count;
    _Atomic uint64_t opened_ns; /* the last time at which one of them did so, by time */
    _Atomic bool holds_tool, has_met_range, has_lost_ranges;
};

#endif
