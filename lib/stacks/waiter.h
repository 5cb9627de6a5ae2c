/* Tells a program's own code from the runtime under it, and so finds who waited. */
#ifndef LIB_STACKS_WAITER_H
#define LIB_STACKS_WAITER_H

#include <pmux/data.h>
#include <stdbool.h>

/* Whether it is in the kernel or in the C, C++ or thread libraries. Either name can be NULL. */
bool is_runtime_code(const char *function, const char *module);

/* The index of the innermost frame outside the runtime. Where there is none, that of the outermost.
 */
uint32_t waiter_find(const struct pmux_record *record);

/* The function of that frame, or NULL. */
const char *waiter_name(const struct pmux_record *record);

/* Whether it waited to take a lock. A futex also stands behind the waits of idle workers. */
bool waiter_is_contending(const struct pmux_record *record, uint32_t waiter);

#endif
