/* A kernel's name for people. C++ templates give names of thousands of characters. */
#ifndef LIB_RENDER_KERNEL_NAME_H
#define LIB_RENDER_KERNEL_NAME_H

enum { KERNEL_NAME_LIMIT = 100 };

struct kernel_name {
    char text[KERNEL_NAME_LIMIT + sizeof "..."];
};

/* Takes pmux_label.demangled, and leaves out the return type, parameters and lambdas; from a name
 * that is still long, also the namespaces, and then the end. */
struct kernel_name kernel_name_shorten(const char *demangled);

#endif
