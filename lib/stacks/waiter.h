/* Tells a program's own code from the runtime under it, and so finds who waited. */
#ifndef LIB_STACKS_WAITER_H
#define LIB_STACKS_WAITER_H

#include <pmux/data.h>
#include <stdbool.h>

/* Whether it is in the kernel, in the C or thread libraries, or in those of C++, Rust or Go. Here
 * and below, any text can be NULL. */
bool is_runtime_code(const char *function, const char *module);

/* The same, by the full path of a frame's source. */
bool is_runtime_source(const char *path);

/* Whether it is a function of a language such as Python or Java, as its runtime named it. */
bool is_script_code(const char *function, const char *module);

/* Whether the name says more than where the code is. */
bool is_telling_name(const char *function);

/* The index of the innermost frame outside the runtime. Where there is none, that of the innermost
 * one in the program's file, or else of the outermost. */
uint32_t waiter_find(const struct pmux_record *record);

/* The caller that says most: the nearest in a script, or else the nearest of the program's own that
 * has a name. NULL if there is none. */
const char *waiter_caller(const struct pmux_record *record, uint32_t waiter);

/* The function of that frame, or NULL. */
const char *waiter_name(const struct pmux_record *record);

/* Whether it waited to take a lock, Python's GIL included. A futex also stands behind the waits of
 * idle workers. */
bool waiter_is_contending(const struct pmux_record *record, uint32_t waiter);

#endif
