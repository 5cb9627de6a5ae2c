/* The CUDA driver. It is opened at run time, since listing and planning work without one. */
#ifndef BACKENDS_NVIDIA_DRIVER_H
#define BACKENDS_NVIDIA_DRIVER_H

#include "lib/support/error.h"

struct gpu_identity {
    uint64_t key; /* from the UUID, so that CUDA_VISIBLE_DEVICES does not change it */
    char name[256];
    char id[32];           /* "sm_90" */
    int capability;        /* 90 */
    double peak_bandwidth; /* bytes/s; 0 if it is not known */
};

/* Only opens the library. */
int driver_load(struct pmux_error *error);

/* Initializes CUDA, and returns the number of devices. */
int driver_start(struct pmux_error *error);

/* For a process in which CUDA is initialized. */
int driver_identify(int ordinal, struct gpu_identity *identity, struct pmux_error *error);

#endif
