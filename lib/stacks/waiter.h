/* Finds who waited, in the stack of a wait. */
#ifndef LIB_STACKS_WAITER_H
#define LIB_STACKS_WAITER_H

#include <pmux/data.h>

/* The index of the innermost frame outside the kernel and the C, C++ and thread libraries. Where
 * there is none, that of the outermost. */
uint32_t waiter_find(const struct pmux_record *record);

#endif
