/* What the name of a CUDA or HIP function, or of a kernel, says about it: the flags of its record.
 */
#ifndef LIB_GPU_NAMES_MARKS_H
#define LIB_GPU_NAMES_MARKS_H

#include <stdint.h>

/* PMUX_CALL_SYNCHRONIZES, PMUX_CALL_ALLOCATES or 0. An asynchronous copy to pageable memory waits
 * too, which only the copy's own record shows. */
uint32_t marks_of_call(const char *function);

/* PMUX_DISPATCH_COMMUNICATES or 0, for a name that is mangled or not. */
uint32_t marks_of_kernel(const char *kernel);

#endif
