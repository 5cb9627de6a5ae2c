/* Telling which file a descriptor leads to, and choosing its number, for code that shares the table
 * of descriptors with a program that knows nothing of it. */
#ifndef LIB_SUPPORT_DESCRIPTOR_H
#define LIB_SUPPORT_DESCRIPTOR_H

#include <stdbool.h>
#include <stdint.h>

/* All zero for no file. */
struct file_identity {
    uint64_t device, inode;
};

struct file_identity descriptor_identity(int descriptor);
struct file_identity path_identity(const char *path);
bool identity_equal(struct file_identity a, struct file_identity b);

/* False for no file. */
bool descriptor_is(int descriptor, struct file_identity file);

/* Moves the descriptor to a number that the program is unlikely to reach, so that its own files get
 * the numbers they would have got. Where the hard limit allows, that is past the soft limit. Gives
 * the new number, or -1 if only the program's share is left, and then the descriptor stays open.
 * `is_taken`, if given, rules numbers out. */
int descriptor_move_aside(int descriptor, bool (*is_taken)(int number));

#endif
