#include "cli/verify/workload/loops.h"

#include <string.h>

#ifdef __x86_64__

#define BEGIN ".p2align 6\n1:\n"
#define REPEAT "dec %[turns]\n jnz 1b\n"

void loop_count(uint64_t turns)
{
    __asm__ volatile(BEGIN REPEAT : [turns] "+r"(turns) : : "cc");
}

void loop_store(void *address)
{
    __asm__ volatile("movq %0, (%0)" : : "r"(address) : "memory");
}

/* Half are no-ops, since a core has more slots than adders. */
void loop_flow(uint64_t turns)
{
    __asm__ volatile(BEGIN ".rept 4\n"
                           "add $1, %%r8\n nop\n add $1, %%r9\n nop\n"
                           "add $1, %%r10\n nop\n add $1, %%r11\n nop\n"
                           ".endr\n" REPEAT
                     : [turns] "+r"(turns)
                     :
                     : "r8", "r9", "r10", "r11", "cc");
}

uint64_t loop_guess(uint64_t turns, uint64_t state)
{
    __asm__ volatile(BEGIN "imul %[factor], %[state]\n"
                           "add %[step], %[state]\n"
                           "js 2f\n nop\n2:\n" REPEAT
                     : [turns] "+&r"(turns), [state] "+&r"(state)
                     : [factor] "r"(RANDOM_FACTOR), [step] "r"(RANDOM_STEP)
                     : "cc");
    return state;
}

void *loop_chase(uint64_t turns, void *at)
{
    __asm__ volatile(BEGIN "mov (%[at]), %[at]\n" REPEAT
                     : [turns] "+r"(turns), [at] "+r"(at)
                     :
                     : "cc", "memory");
    return at;
}

/* Integer division is microcode on some cores, and then shows as the front end's fault. */
void loop_divide(uint64_t turns)
{
    double value = 1.7;

    __asm__ volatile(BEGIN ".rept 8\n divsd %[divisor], %[value]\n .endr\n" REPEAT
                     : [turns] "+r"(turns), [value] "+&x"(value)
                     : [divisor] "x"(1.0000001)
                     : "cc");
}

void loop_write_jump(unsigned char *line, const unsigned char *next)
{
    enum { NOP = 0x90, RET = 0xc3, JMP = 0xe9, INT3 = 0xcc, NOPS = 3, JMP_BYTES = 5 };

    memset(line, INT3, LINE_BYTES);
    memset(line, NOP, NOPS);
    line[NOPS] = next ? JMP : RET;
    if (next) {
        int32_t distance = (int32_t)(next - (line + NOPS + JMP_BYTES));

        memcpy(line + NOPS + 1, &distance, sizeof distance);
    }
}

#endif
