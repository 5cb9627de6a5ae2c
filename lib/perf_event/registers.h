/* The instructions that read a PMU's counters and the clock in user space. */
#ifndef LIB_PERF_EVENT_REGISTERS_H
#define LIB_PERF_EVENT_REGISTERS_H

#include <stdbool.h>
#include <stdint.h>

#define ALWAYS_INLINE inline __attribute__((always_inline))

/* register_read takes the `index` of an event's mapped page, where 0 means "not on a counter".
 * register_read_guarded is for CPUs whose cores differ: a thread that moved since it took the
 * index could name a counter that its new core lacks, and die. It reads only while *lock still
 * equals `sequence`, and is possible only if registers_can_guard(). */

#if defined(__x86_64__)

#define REGISTERS_EXIST 1

static ALWAYS_INLINE bool register_exists(uint32_t index)
{
    return index;
}

static ALWAYS_INLINE bool register_read(uint32_t index, uint64_t *value)
{
    uint32_t low, high;

    if (!index)
        return false;
    __asm__ volatile("rdpmc" : "=a"(low), "=d"(high) : "c"(index - 1) : "memory");
    *value = (uint64_t)high << 32 | low;
    return true;
}

static ALWAYS_INLINE uint64_t register_clock(void)
{
    return __builtin_ia32_rdtsc();
}

#elif defined(__aarch64__)

#define REGISTERS_EXIST 1

static ALWAYS_INLINE bool register_exists(uint32_t index)
{
    return index >= 1 && index <= 32;
}

#define READ_CASE(index, name)                                                                     \
    case (index) % 32:                                                                             \
        __asm__ volatile("mrs %0, " name : "=r"(value) : : "memory");                              \
        break;
#define EVENT_CASE(n) READ_CASE(n + 1, "pmevcntr" #n "_el0")
// clang-format off
#define TEN_CASES(tens) \
    EVENT_CASE(tens##0) EVENT_CASE(tens##1) EVENT_CASE(tens##2) EVENT_CASE(tens##3) \
    EVENT_CASE(tens##4) EVENT_CASE(tens##5) EVENT_CASE(tens##6) EVENT_CASE(tens##7) \
    EVENT_CASE(tens##8) EVENT_CASE(tens##9)
// clang-format on

/* Every remainder has its case, which spares a test of the range. */
static ALWAYS_INLINE uint64_t register_value(uint32_t index)
{
    uint64_t value = 0;

    // clang-format off
    switch (index % 32) {
        TEN_CASES() TEN_CASES(1) TEN_CASES(2) EVENT_CASE(30) READ_CASE(32, "pmccntr_el0")
    }
    // clang-format on
    return value;
}

static ALWAYS_INLINE bool register_read(uint32_t index, uint64_t *value)
{
    if (index == 33) /* PMICNTR_EL0 */
        __asm__ volatile("mrs %0, s3_3_c9_c4_0" : "=r"(*value) : : "memory");
    else if (register_exists(index))
        *value = register_value(index);
    return index == 33 || register_exists(index);
}

static ALWAYS_INLINE uint64_t register_clock(void)
{
    uint64_t ticks;

    __asm__ volatile("isb; mrs %0, cntvct_el0" : "=r"(ticks) : : "memory");
    return ticks;
}

#else

#define REGISTERS_EXIST 0

static ALWAYS_INLINE bool register_exists(uint32_t index)
{
    return (void)index, false;
}

static inline bool register_read(uint32_t index, uint64_t *value)
{
    (void)index;
    *value = 0;
    return false;
}

static inline uint64_t register_clock(void)
{
    return 0;
}

#endif

#if defined(__x86_64__) && __has_include(<sys/rseq.h>)

#include <stddef.h>
#include <sys/rseq.h>

static inline bool registers_can_guard(void)
{
    return __rseq_size != 0;
}

/* A restartable sequence: if the thread is preempted between 1 and 2, the kernel resumes it at 4.
 */
static inline bool register_read_guarded(uint32_t index, const volatile uint32_t *lock,
                                         uint32_t sequence, uint64_t *value)
{
    uint32_t low, high, is_read = 0;

    if (!index)
        return false;
    __asm__ volatile(".pushsection .data.rel.ro, \"aw\"\n"
                     ".balign 32\n"
                     "3: .long 0, 0\n"
                     ".quad 1f, 2f - 1f, 4f\n"
                     ".popsection\n"
                     "leaq 3b(%%rip), %%rax\n"
                     "movq %%rax, %%fs:(%[slot])\n"
                     "1: cmpl %[sequence], (%[lock])\n"
                     "jne 4f\n"
                     "rdpmc\n"
                     "2: movl $1, %[is_read]\n"
                     "jmp 4f\n"
                     ".long %c[signature]\n"
                     "4: movq $0, %%fs:(%[slot])\n"
                     : "=&a"(low), "=&d"(high), [is_read] "+&r"(is_read)
                     : "c"(index - 1), [lock] "r"(lock), [sequence] "r"(sequence),
                       [slot] "r"(__rseq_offset + (ptrdiff_t)offsetof(struct rseq, rseq_cs)),
                       [signature] "i"(RSEQ_SIG)
                     : "memory", "cc");
    *value = (uint64_t)high << 32 | low;
    return is_read;
}

#elif defined(__aarch64__) && __has_include(<sys/rseq.h>)

#include <sys/rseq.h>

static inline bool registers_can_guard(void)
{
    return __rseq_size != 0;
}

/* The same sequence. The register is found by comparing, since a computed branch would need
 * landing pads. Index 32 is the cycle counter. */
static inline bool register_read_guarded(uint32_t index, const volatile uint32_t *lock,
                                         uint32_t sequence, uint64_t *value)
{
    struct rseq *area = (struct rseq *)((char *)__builtin_thread_pointer() + __rseq_offset);
    uint32_t is_read = 0;

    __asm__ volatile(".pushsection .data.rel.ro, \"aw\"\n"
                     ".balign 32\n"
                     "3: .long 0, 0\n"
                     ".quad 1f, 2f - 1f, 4f\n"
                     ".popsection\n"
                     "adrp %[value], 3b\n"
                     "add %[value], %[value], :lo12:3b\n"
                     "str %[value], [%[slot]]\n"
                     "1: ldr %w[value], [%[lock]]\n"
                     "cmp %w[value], %w[sequence]\n"
                     "b.ne 4f\n"
                     "cmp %w[index], #32\n"
                     "b.ne 5f\n"
                     "mrs %[value], pmccntr_el0\n"
                     "b 2f\n"
                     ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,"
                     "26,27,28,29,30\n"
                     "5: cmp %w[index], #\\n + 1\n"
                     "b.ne 5f\n"
                     "mrs %[value], pmevcntr\\n\\()_el0\n"
                     "b 2f\n"
                     ".endr\n"
                     "5: b 4f\n"
                     "2: mov %w[is_read], #1\n"
                     "b 4f\n"
                     ".inst %c[signature]\n"
                     "4: str xzr, [%[slot]]\n"
                     : [value] "=&r"(*value), [is_read] "+&r"(is_read)
                     : [index] "r"(index), [lock] "r"(lock), [sequence] "r"(sequence),
                       [slot] "r"(&area->rseq_cs), [signature] "i"((uint64_t)RSEQ_SIG_CODE)
                     : "memory", "cc");
    return is_read;
}

#else

static inline bool registers_can_guard(void)
{
    return false;
}

static inline bool register_read_guarded(uint32_t index, const volatile uint32_t *lock,
                                         uint32_t sequence, uint64_t *value)
{
    (void)index, (void)lock, (void)sequence;
    *value = 0;
    return false;
}

#endif

#endif
