/* What the backend tells its library inside the command, through the environment. */
#ifndef BACKENDS_NVIDIA_PROTOCOL_H
#define BACKENDS_NVIDIA_PROTOCOL_H

#define NVIDIA_CHANNEL "PMUX_NVIDIA_CHANNEL"

/* Empty to trace. To run the range profiler: ";KEY:METRIC,METRIC" for each device. */
#define NVIDIA_METRICS "PMUX_NVIDIA_METRICS"
#define NVIDIA_METRICS_KEY ";%016llx:"

/* Not empty if the backend samples, so that a GPU's first work must wait until it does. */
#define NVIDIA_SAMPLES "PMUX_NVIDIA_SAMPLES"

/* The regular expression of --kernel, or empty. */
#define NVIDIA_KERNELS "PMUX_NVIDIA_KERNELS"

#endif
