/* Reading the ABI's arrays, whose elements may be older or newer than our structs. */
#ifndef LIB_SUPPORT_STRIDE_H
#define LIB_SUPPORT_STRIDE_H

#include <stddef.h>
#include <string.h>

/* The least stride at which elements hold `member`. */
#define STRIDE_THROUGH(type, member) (offsetof(type, member) + sizeof(((type *)0)->member))

/* Copies element `index` to `ours`, which is `size` bytes long, and zeroes what the element lacks.
 */
static inline void stride_copy(void *ours, size_t size, const void *array, size_t stride,
                               size_t index)
{
    size_t shared = stride < size ? stride : size;

    memcpy(ours, (const char *)array + index * stride, shared);
    memset((char *)ours + shared, 0, size - shared);
}

#endif
