/* Loads Linux, and runs it on each CPU. */
#include "tests/backends/x86/hypervisor/hypervisor.h"

#define CATCH(exit) BIT((exit)-INTERRUPT)

enum { INTERRUPT = 0x60, RDPMC = 0x6f, CPUID = 0x72, IRET = 0x74, MSR = 0x7c }; /* Exits */

static struct cpu cpus[2];
static u8 msr_map[8192] __attribute__((aligned(4096))), boot[4096] __attribute__((aligned(4096)));
static u64 trampoline, trampoline_code;
extern u8 wake[];
void enter(void *vmcb, void *registers);

static void copy(u64 to, u64 from, u64 size)
{
    __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(size) : : "memory");
}

/* Linux's 32-bit boot protocol, from Multiboot's two modules. */
static void load_linux(struct cpu *c, const u32 *info)
{
    const u32 *module = (u32 *)(u64)info[6];
    u64 setup = 512 * (AT(u8, module[0] + 0x1f1) + 1), top = (info[2] - 2048ull) << 10;
    u64 ram[3][2] = {{0x10000, 0x9f000}, {0x100000, 0x8000000}, {0x8100000, top}};

    copy((u64)boot + 0x1f1, module[0] + 0x1f1, 0x7b);
    copy(0x1000000, module[0] + setup, module[1] - module[0] - setup);
    copy(0x8000, (u64)wake, 256);
    copy(0x9000, info[4], 2048);
    boot[0x210] = 0xff;
    AT(u32, boot + 0x218) = module[4];
    AT(u32, boot + 0x21c) = module[5] - module[4];
    AT(u32, boot + 0x228) = 0x9000;
    for (int i = 0; i < 3; boot[0x1e8] = ++i) {
        AT(u64, boot + 0x2d0 + 20 * i) = ram[i][0];
        AT(u64, boot + 0x2d8 + 20 * i) = ram[i][1] - ram[i][0];
        AT(u32, boot + 0x2e0 + 20 * i) = 1;
    }
    AT(u16, 0x469) = 0;
    c->r.rsi = (u64)boot;
    for (u32 n = 0; n < 0x6000; n++)
        if (pmu_find_msr(c, (n & 0x1fff) + (n < 0x2000 ? 0 : n < 0x4000 ? 0xc0000000 : 0xc0010000)))
            msr_map[n / 4] |= 3 << n % 4 * 2;
}

/* The second CPU comes without `info`. */
void start(const u32 *info)
{
    struct cpu *c = &cpus[!info];
    u8 *v = c->vmcb;

    c->kind = &model.kinds[is_hybrid() && !info];
    pmu_reset(c);
    if (info)
        load_linux(c, info);
    else
        AT(u64, trampoline) = trampoline_code;
    for (int i = 0; i < 4; i++) { /* ES, CS, SS and DS: flat for the first CPU, else real mode */
        AT(u16, v + 0x400 + 16 * i) = info ? (i == 1 ? 0x10 : 0x18) : trampoline >> 4;
        AT(u16, v + 0x402 + 16 * i) = (info ? 0xc00 : 0) | (i == 1 ? 0x9b : 0x93);
        AT(u32, v + 0x404 + 16 * i) = info ? ~0u : 0xffff;
        AT(u64, v + 0x408 + 16 * i) = info ? 0 : trampoline;
    }
    AT(u32, v + INTERCEPTS) = CATCH(INTERRUPT) | CATCH(CPUID) | CATCH(MSR) | CATCH(RDPMC);
    AT(u32, v + 0x10) = AT(u32, v + 0x58) = 1; /* Required: catch VMRUN; an address space */
    AT(u64, v + 0x48) = (u64)msr_map;
    AT(u64, v + 0x558) = info ? 0x11 : 0x10; /* CR0 */
    AT(u64, v + 0x570) = 2;                  /* Flags */
    AT(u64, v + RIP) = info ? 0x1000000 : 0;
    __asm__ volatile("wrmsr" : : "c"(0xc0010117), "a"(c->host), "d"(0));
    for (;;) {
        AT(u64, v + EFER) |= BIT(12);
        enter(v, &c->r);
        u32 reason = AT(u32, v + EXIT);

        /* Linux says here where the second CPU will start. Send it through `wake` first. */
        if (!trampoline && (trampoline = AT(u16, 0x469) << 4)) {
            trampoline_code = AT(u64, trampoline);
            AT(u64, trampoline) = 0x08000000ea;
        }
        /* With -icount, QEMU 7 would never run the second CPU while the first is busy. */
        if (reason == IRET)
            __builtin_ia32_pause();
        pmu_advance(c, reason == INTERRUPT);
        if (reason == INTERRUPT || reason == IRET) { /* Let it in, and wait for its return. */
            AT(u32, v + INTERCEPTS) ^= CATCH(INTERRUPT) | CATCH(IRET);
            continue;
        }
        if (reason == CPUID)
            answer_cpuid(c);
        else if (reason == MSR)
            answer_msr(c, AT(u32, v + EXIT + 8));
        else if (reason == RDPMC)
            answer_rdpmc(c);
        else
            __builtin_trap();
        AT(u64, v + RIP) += 2;
    }
}
