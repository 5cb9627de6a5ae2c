/* Growing arrays. A zeroed array is empty, and free(array.items) ends it. */
#ifndef LIB_SUPPORT_ARRAY_H
#define LIB_SUPPORT_ARRAY_H

#include <stdbool.h>
#include <stddef.h>

#define COUNT_OF(fixed) (sizeof(fixed) / sizeof((fixed)[0]))

#define ARRAY_OF(type)                                                                             \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

/* These three give false if memory ran out, and leave the array as it was. */
#define ARRAY_RESERVE(array, wanted)                                                               \
    ((wanted) <= (array).capacity ||                                                               \
     array_grow(&(array).items, &(array).capacity, wanted, sizeof *(array).items))

#define ARRAY_PUSH(array, ...)                                                                     \
    (ARRAY_RESERVE(array, (array).count + 1) &&                                                    \
     ((array).items[(array).count] = (__VA_ARGS__), (array).count++, true))

/* Grows the array to at least `wanted` elements; the new ones are zeroed. */
#define ARRAY_EXTEND(array, wanted)                                                                \
    ((wanted) <= (array).count ||                                                                  \
     (ARRAY_RESERVE(array, wanted) &&                                                              \
      array_zero_to((array).items, &(array).count, wanted, sizeof *(array).items)))

/* `item` points to each element in turn. */
#define FOR_EACH(item, array)                                                                      \
    for (__typeof__((array).items + 0) item = (array).items;                                       \
         item && item < (array).items + (array).count; item++)

bool array_grow(void *items_address, size_t *capacity, size_t wanted, size_t size);
bool array_zero_to(void *items, size_t *count, size_t wanted, size_t size);

#endif
