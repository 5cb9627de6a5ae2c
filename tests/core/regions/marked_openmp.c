#include <pmux/pmux.h>

int main(void)
{
#pragma omp parallel for num_threads(4) schedule(static, 1)
    for (int i = 0; i < 64; i++) {
        PMUX_SCOPE("loop");
        PMUX_SCOPE("inner");
    }
    return 0;
}
