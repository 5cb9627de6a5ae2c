/* The floor of `-I 1`: wakes up 1,000 times in a second, and does nothing. */
#include <time.h>

int main(void)
{
    for (int i = 0; i < 1000; i++)
        nanosleep(&(struct timespec){.tv_nsec = 950000}, NULL);
    return 0;
}
