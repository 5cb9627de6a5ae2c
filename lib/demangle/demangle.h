/* A linker's symbol, as the programmer wrote its name: C++, and both of Rust's manglings. */
#ifndef LIB_DEMANGLE_DEMANGLE_H
#define LIB_DEMANGLE_DEMANGLE_H

#include "lib/support/arena.h"

/* A copy in the arena, which is the symbol itself if that is not mangled; NULL if memory ran out.
 */
const char *demangle(struct arena *arena, const char *symbol);

#endif
