/* Gives each device a key that other processes arrive at too. */
#include "backends/opencl/layer/layer.h"

#include "backends/opencl/protocol.h"
#include "lib/support/array.h"

#include <stdlib.h>
#include <string.h>

enum { PARTITION_DEPTH_LIMIT = 16 };

static struct device *_Atomic devices;

static cl_device_id whole_device(cl_device_id handle)
{
    for (int depth = 0; depth < PARTITION_DEPTH_LIMIT; depth++) {
        cl_device_id parent = NULL;

        below.clGetDeviceInfo(handle, CL_DEVICE_PARENT_DEVICE, sizeof parent, &parent, NULL);
        if (!parent)
            break;
        handle = parent;
    }
    return handle;
}

/* Its place among the devices of all platforms, as clinfo lists them. */
static unsigned number_of(cl_device_id handle)
{
    cl_platform_id platforms[32];
    cl_device_id list[OPENCL_NUMBER_MASK];
    cl_uint platform_count = 0;
    unsigned number = 0;

    below.clGetPlatformIDs(COUNT_OF(platforms), platforms, &platform_count);
    for (cl_uint p = 0; p < platform_count && p < COUNT_OF(platforms); p++) {
        cl_uint count = 0;

        below.clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, COUNT_OF(list), list, &count);
        for (cl_uint d = 0; d < count && d < COUNT_OF(list); d++, number++)
            if (list[d] == handle)
                return number;
    }
    return number;
}

static uint64_t mix(uint64_t hash, const void *data, size_t length)
{
    for (size_t i = 0; i < length; i++)
        hash = hash * 1000003 + ((const unsigned char *)data)[i];
    return hash;
}

/* The UUID tells apart the like devices of ranks that each see only their own. */
static uint64_t announce(cl_device_id handle)
{
    unsigned char uuid[CL_UUID_SIZE_KHR] = {0};
    char name[1024] = "";
    struct message message = {.is.kind = MESSAGE_DEVICE, .name = name};

    below.clGetDeviceInfo(handle, CL_DEVICE_NAME, sizeof name - 1, name, NULL);
    below.clGetDeviceInfo(handle, CL_DEVICE_UUID_KHR, sizeof uuid, uuid, NULL);
    message.is.device = mix(mix(0, name, strlen(name)), uuid, sizeof uuid);
    message.is.device *= OPENCL_NUMBER_MASK + 1;
    message.is.device |= number_of(handle) & OPENCL_NUMBER_MASK;
    channel_send(&message);
    return message.is.device;
}

struct device *device_of(cl_device_id handle)
{
    struct device *device;

    handle = whole_device(handle);
    for (device = devices; device; device = device->next)
        if (device->handle == handle)
            return device;
    device = calloc(1, sizeof *device);
    if (!device)
        return NULL;
    device->handle = handle;
    device->key = announce(handle);
    device->next = devices;
    while (!atomic_compare_exchange_weak(&devices, &device->next, device))
        continue;
    return device;
}
