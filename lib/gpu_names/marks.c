#include "lib/gpu_names/marks.h"

#include "lib/support/array.h"

#include <pmux/data.h>
#include <string.h>

static bool has_any(const char *name, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strstr(name, words[i]))
            return true;
    return false;
}

uint32_t marks_of_call(const char *function)
{
    static const char *const allocating[] = {
        "Malloc",       "Free",        "MemAlloc",       "HostAlloc",  "HostRegister",
        "MemCreate",    "MemRelease",  "HostUnregister", "MemMap",     "MemUnmap",
        "MemSetAccess", "ArrayCreate", "ArrayDestroy",   "MemPoolTrim"};

    if (strncmp(function, "cu", 2) != 0 && strncmp(function, "hip", 3) != 0)
        return 0;
    if (strstr(function, "Graph"))
        return 0; /* these only describe work for later */
    if (strstr(function, "Synchronize"))
        return PMUX_CALL_SYNCHRONIZES;
    if (strstr(function, "Memcpy"))
        return strstr(function, "Async") ? 0 : PMUX_CALL_SYNCHRONIZES;
    return has_any(function, allocating, COUNT_OF(allocating)) ? PMUX_CALL_ALLOCATES : 0;
}

uint32_t marks_of_kernel(const char *kernel)
{
    static const char *const libraries[] = {"ncclKernel", "ncclDevKernel",     "ncclSym",
                                            "rcclKernel", "rcclGenericKernel", "mscclKernel"};

    /* This is asked for every dispatch, and one search settles most. */
    if (!strstr(kernel, "ccl"))
        return 0;
    return (strncmp(kernel, "nccl", 4) == 0 && strstr(kernel, "Kernel")) ||
                   has_any(kernel, libraries, COUNT_OF(libraries))
               ? PMUX_DISPATCH_COMMUNICATES
               : 0;
}
