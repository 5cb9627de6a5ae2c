/* For workloads that show how often the region library asks the kernel. */
#ifndef TESTS_SUPPORT_READ_CALLS_H
#define TESTS_SUPPORT_READ_CALLS_H

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* How many read(2) calls the process has made. */
static inline long read_calls(void)
{
    char text[512] = "";
    int file = open("/proc/self/io", O_RDONLY);

    if (read(file, text, sizeof text - 1) <= 0)
        exit(1);
    close(file);
    return strtol(strstr(text, "syscr:") + 6, NULL, 10);
}

#endif
