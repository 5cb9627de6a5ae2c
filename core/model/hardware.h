/* The devices of a run and their constants. A survey or an analysis owns it, and lends it to its
 * model. Devices are known by their index. A zeroed one is empty. */
#ifndef CORE_MODEL_HARDWARE_H
#define CORE_MODEL_HARDWARE_H

#include "lib/support/map.h"

enum { HOST_DEVICE = 0, HARDWARE_DEVICE_LIMIT = 4096 };

struct hardware {
    ARRAY_OF(struct pmux_device) devices; /* the first is "" */
    struct map names, constant_keys;
    ARRAY_OF(double) constants;
    struct arena memory;
};

void hardware_free(struct hardware *hardware);

/* The index of the device of this name, which is added if it is new; or a negative errno. */
int hardware_device(struct hardware *hardware, const char *name);

/* As hardware_device, and takes over its kind, id and description. */
int hardware_declare(struct hardware *hardware, const struct pmux_device *device);

int hardware_set_constant(struct hardware *hardware, const char *device, const char *name,
                          double value);

/* The device's own, else the host's, else that of the first device of another kind. */
bool hardware_constant(const struct hardware *hardware, size_t device, const char *name,
                       double *value);

#endif
