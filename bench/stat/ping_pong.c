/* The worst case for a tool that follows context switches: two processes on one CPU that do
 * nothing but hand a byte to each other. */
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXCHANGES = 50000 };

int main(void)
{
    int there[2], back[2], is_parent;
    char byte = 0;
    cpu_set_t one;

    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    if (sched_setaffinity(0, sizeof one, &one) < 0 || pipe(there) < 0 || pipe(back) < 0 ||
        (is_parent = fork()) < 0)
        return 1;
    for (int i = 0; i < EXCHANGES; i++)
        if (is_parent ? write(there[1], &byte, 1) != 1 || read(back[0], &byte, 1) != 1
                      : read(there[0], &byte, 1) != 1 || write(back[1], &byte, 1) != 1)
            return 1;
    wait(NULL);
    return 0;
}
