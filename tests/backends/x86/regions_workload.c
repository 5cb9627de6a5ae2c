/* Spends simulated time in two regions, and prints how often rdpmc was used. */
#include <dlfcn.h>
#include <pmux/pmux.h>
#include <stdint.h>
#include <stdio.h>

int main(void)
{
    void (*work)(uint64_t ns) = (void (*)(uint64_t))dlsym(RTLD_DEFAULT, "simulated_work");
    const unsigned long *rdpmc_count = dlsym(RTLD_DEFAULT, "simulated_rdpmc_count");

    if (!work || !rdpmc_count)
        return 1;
    for (int i = 0; i < 100; i++) {
        pmux_begin("short");
        work(10000);
        pmux_end("short");
        work(7000);
    }
    pmux_begin("long");
    work(1000000000);
    pmux_end("long");
    printf("%lu\n", *rdpmc_count);
    return 0;
}
