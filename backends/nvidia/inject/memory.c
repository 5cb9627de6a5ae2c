/* The device memory that the driver's calls take and give back. Managed memory has no one home, and
 * is left out. */
#include "backends/nvidia/inject/inject.h"

/* Keeps the handles of cuMemCreate apart from addresses. */
static const uint64_t HANDLE = UINT64_C(1) << 63;

static void allocated_on(uint32_t ordinal, uint64_t address, uint64_t bytes)
{
    if (device_key(ordinal))
        channel_allocated(address, device_key(ordinal), bytes);
}

static void allocated(const CUpti_CallbackData *call, uint64_t address, uint64_t bytes)
{
    uint32_t ordinal;

    if (cupti.cuptiGetDeviceId(call->context, &ordinal) == CUPTI_SUCCESS)
        allocated_on(ordinal, address, bytes);
}

/* Within each case, the parameters begin alike. */
void memory_follow(CUpti_CallbackId id, const CUpti_CallbackData *call)
{
    const cuMemAlloc_v2_params *plain = call->functionParams;
    const cuMemAllocPitch_v2_params *pitched = call->functionParams;
    const cuMemCreate_params *created = call->functionParams;

    switch (id) {
    case CUPTI_DRIVER_TRACE_CBID_cuMemAlloc_v2:
    case CUPTI_DRIVER_TRACE_CBID_cuMemAllocAsync:
    case CUPTI_DRIVER_TRACE_CBID_cuMemAllocAsync_ptsz:
    case CUPTI_DRIVER_TRACE_CBID_cuMemAllocFromPoolAsync:
    case CUPTI_DRIVER_TRACE_CBID_cuMemAllocFromPoolAsync_ptsz:
        allocated(call, *plain->dptr, plain->bytesize);
        break;
    case CUPTI_DRIVER_TRACE_CBID_cuMemAllocPitch_v2:
        allocated(call, *pitched->dptr, *pitched->pPitch * pitched->Height);
        break;
    case CUPTI_DRIVER_TRACE_CBID_cuMemCreate:
        if (created->prop->location.type == CU_MEM_LOCATION_TYPE_DEVICE)
            allocated_on((uint32_t)created->prop->location.id, *created->handle ^ HANDLE,
                         created->size);
        break;
    case CUPTI_DRIVER_TRACE_CBID_cuMemFree_v2:
    case CUPTI_DRIVER_TRACE_CBID_cuMemFreeAsync:
    case CUPTI_DRIVER_TRACE_CBID_cuMemFreeAsync_ptsz:
        channel_freed(((const cuMemFree_v2_params *)call->functionParams)->dptr);
        break;
    case CUPTI_DRIVER_TRACE_CBID_cuMemRelease:
        channel_freed(((const cuMemRelease_params *)call->functionParams)->handle ^ HANDLE);
        break;
    default:
        break;
    }
}
