#include "cli/verify/workload/loops.h"

#include <string.h>

#ifdef __aarch64__

#define BEGIN ".p2align 6\n1:\n"
#define REPEAT "subs %[turns], %[turns], #1\n b.ne 1b\n"

void loop_count(uint64_t turns)
{
    __asm__ volatile(BEGIN REPEAT : [turns] "+r"(turns) : : "cc");
}

void loop_store(void *address)
{
    __asm__ volatile("str xzr, [%0]" : : "r"(address) : "memory");
}

/* Half are no-ops, since a core has more slots than adders. */
void loop_flow(uint64_t turns)
{
    __asm__ volatile(BEGIN ".rept 4\n"
                           "add x9, x9, #1\n nop\n add x10, x10, #1\n nop\n"
                           "add x11, x11, #1\n nop\n add x12, x12, #1\n nop\n"
                           ".endr\n" REPEAT
                     : [turns] "+r"(turns)
                     :
                     : "x9", "x10", "x11", "x12", "cc");
}

uint64_t loop_guess(uint64_t turns, uint64_t state)
{
    __asm__ volatile(BEGIN "madd %[state], %[state], %[factor], %[step]\n"
                           "tbnz %[state], #63, 2f\n nop\n2:\n" REPEAT
                     : [turns] "+&r"(turns), [state] "+&r"(state)
                     : [factor] "r"(RANDOM_FACTOR), [step] "r"(RANDOM_STEP)
                     : "cc");
    return state;
}

void *loop_chase(uint64_t turns, void *at)
{
    __asm__ volatile(BEGIN "ldr %[at], [%[at]]\n" REPEAT
                     : [turns] "+r"(turns), [at] "+r"(at)
                     :
                     : "cc", "memory");
    return at;
}

void loop_divide(uint64_t turns)
{
    double value = 1.7;

    __asm__ volatile(BEGIN ".rept 8\n fdiv %d[value], %d[value], %d[divisor]\n .endr\n" REPEAT
                     : [turns] "+r"(turns), [value] "+&w"(value)
                     : [divisor] "w"(1.0000001)
                     : "cc");
}

void loop_write_jump(unsigned char *line, const unsigned char *next)
{
    const uint32_t nop = 0xd503201f, ret = 0xd65f03c0, branch = 0x14000000, reach = 0x03ffffff;
    uint32_t words[] = {nop, nop, nop, ret};

    if (next)
        words[3] = branch | ((uint32_t)((next - line) / 4 - 3) & reach);
    memcpy(line, words, sizeof words);
}

#endif
