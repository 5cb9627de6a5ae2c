/* What the backend and its library inside the command agree on. */
#ifndef BACKENDS_AMDGPU_PROTOCOL_H
#define BACKENDS_AMDGPU_PROTOCOL_H

#include <stdint.h>

/* The folder in which each process leaves a struct main_times, as the file PID_main. */
#define AMDGPU_FOLDER "PMUX_AMDGPU_FOLDER"
#define MAIN_SUFFIX "_main"

struct main_times {
    uint64_t begin_ns, end_ns; /* the end is 0 until the program exits */
};

#endif
