#include "backends/nvidia/driver.h"

#include <cuda.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#define FUNCTIONS(X)                                                                               \
    X(cuInit)                                                                                      \
    X(cuGetErrorString)                                                                            \
    X(cuDeviceGetCount)                                                                            \
    X(cuDeviceGet)                                                                                 \
    X(cuDeviceGetName)                                                                             \
    X(cuDeviceGetAttribute)                                                                        \
    X(cuDeviceGetUuid_v2)

#define DECLARE(name) __typeof__(name) *name;
static struct {
    FUNCTIONS(DECLARE)
} driver;

static struct pmux_error load_error;

static void *find(void *library, const char *name)
{
    void *function = library ? dlsym(library, name) : NULL;

    if (!function && !load_error.message[0])
        fail(&load_error, 0, "cannot load NVIDIA's driver: %s", dlerror());
    return function;
}

static void load_once(void)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW);

#define FIND(name) driver.name = (__typeof__(name) *)find(library, #name);
    FUNCTIONS(FIND)
}

int driver_load(struct pmux_error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, load_once);
    return load_error.message[0] ? fail(error, -ENODEV, "%s", load_error.message) : 0;
}

static int refuse(CUresult result, const char *action, struct pmux_error *error)
{
    const char *text = NULL;

    driver.cuGetErrorString(result, &text);
    return fail(error, -ENODEV, "cannot %s: %s", action, text ? text : "unknown error");
}

int driver_start(struct pmux_error *error)
{
    int count = 0, rc = driver_load(error);
    CUresult result;

    if (rc < 0)
        return rc;
    if ((result = driver.cuInit(0)) || (result = driver.cuDeviceGetCount(&count)))
        return refuse(result, "initialize CUDA", error);
    return count;
}

static int attribute_of(CUdevice device, CUdevice_attribute attribute)
{
    int value;

    return driver.cuDeviceGetAttribute(&value, attribute, device) == CUDA_SUCCESS ? value : 0;
}

int driver_identify(int ordinal, struct gpu_identity *identity, struct pmux_error *error)
{
    int rc = driver_load(error);
    uint64_t halves[2];
    CUresult result;
    CUdevice device;
    CUuuid uuid;

    if (rc < 0)
        return rc;
    *identity = (struct gpu_identity){0};
    if ((result = driver.cuDeviceGet(&device, ordinal)) ||
        (result = driver.cuDeviceGetUuid_v2(&uuid, device)) ||
        (result = driver.cuDeviceGetName(identity->name, sizeof identity->name - 1, device)))
        return refuse(result, "identify a GPU", error);
    memcpy(halves, uuid.bytes, sizeof halves);
    identity->key = halves[0] * 1000003 + halves[1];
    identity->capability = 10 * attribute_of(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                           attribute_of(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    snprintf(identity->id, sizeof identity->id, "sm_%d", identity->capability);
    /* Kilohertz, two transfers a cycle, and a width in bits. */
    identity->peak_bandwidth = 2e3 * attribute_of(device, CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE) *
                               attribute_of(device, CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH) /
                               8;
    return 0;
}
