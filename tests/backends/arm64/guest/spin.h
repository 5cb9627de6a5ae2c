#ifndef TESTS_BACKENDS_ARM64_GUEST_SPIN_H
#define TESTS_BACKENDS_ARM64_GUEST_SPIN_H

/* Retires exactly two instructions for each turn. */
static __attribute__((noipa)) void spin(unsigned long turns)
{
    __asm__ volatile("1: subs %0, %0, #1\n"
                     "b.ne 1b"
                     : "+r"(turns)
                     :
                     : "cc");
}

#endif
