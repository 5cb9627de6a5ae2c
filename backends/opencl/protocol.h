/* What the backend and its layer agree on. */
#ifndef BACKENDS_OPENCL_PROTOCOL_H
#define BACKENDS_OPENCL_PROTOCOL_H

#define OPENCL_CHANNEL "PMUX_OPENCL_CHANNEL"

/* A device's key is a hash of its identity, with its place in the loader's list in these bits. */
enum { OPENCL_NUMBER_MASK = 0xff };

#endif
