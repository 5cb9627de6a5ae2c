/* A hypervisor that gives Linux a PMU, for scripts/x86-guest.sh. QEMU emulates none, but it does
 * emulate AMD-V, with which this answers CPUID, the PMU's MSRs and RDPMC, for either vendor. */
#ifndef TESTS_BACKENDS_X86_HYPERVISOR_HYPERVISOR_H
#define TESTS_BACKENDS_X86_HYPERVISOR_HYPERVISOR_H

#include <stdint.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;

#define AT(type, address) (*(volatile type *)(u64)(address))
#define BIT(n) (1ull << (n))
#define LOW(n) (BIT(n) - 1)

/* One kind of core. Version 0 is AMD before Zen 4. */
struct kind {
    u32 version, general, fixed_mask, width, capabilities;
};

/* The script writes its value. On a hybrid CPU, the second kind is that of CPU 1. */
extern const struct model {
    struct kind kinds[2];
    int is_amd, has_leaf_23, is_virtual, is_filtered, is_dead;
} model;

static inline int is_hybrid(void)
{
    return model.kinds[1].general != 0;
}

/* Indexes of counters; the general ones come first. */
enum { FIXED = 32, L3 = 40, FABRIC = 48, UMC = 64, COUNTERS = 72 };

/* Offsets in the control block. */
enum { INTERCEPTS = 0xc, EXIT = 0x70, EFER = 0x4d0, CR3 = 0x550, RIP = 0x578, RAX = 0x5f8 };

struct cpu {
    u8 vmcb[4096], host[4096];
    struct {
        u64 rbx, rcx, rdx, rsi, others[11];
    } r;
    const struct kind *kind;
    u64 count[COUNTERS], select[COUNTERS], then;
    u64 fixed_control, enabled, status, pebs, pebs_groups, store, plain[0x400];
} __attribute__((aligned(4096)));

/* pmu.c */
void pmu_reset(struct cpu *c);
/* Brings the counters up to now. An overflow is acted on only at an interrupt. */
void pmu_advance(struct cpu *c, int at_interrupt);
/* Where an MSR of the PMU is kept; 0 for any other. */
u64 *pmu_find_msr(struct cpu *c, u32 n);
void answer_msr(struct cpu *c, int is_write);
void answer_rdpmc(struct cpu *c);

/* cpuid.c */
void answer_cpuid(struct cpu *c);

#endif
