/* The counters, their MSRs and PEBS. */
#include "tests/backends/x86/hypervisor/hypervisor.h"

void pmu_reset(struct cpu *c)
{
    c->enabled = LOW(c->kind->general);
    c->plain[0x1a0] = 0x881 | model.is_virtual << 12; /* MISC_ENABLE: whether there is PEBS */
    c->plain[0x345] = c->kind->capabilities & (model.is_virtual ? BIT(13) : ~0ull);
}

/* What the event filter lets count: cycles, instructions, branches and last-level cache events. */
static int is_allowed(u32 code)
{
    if (model.is_amd)
        return code == 0x76 || code == 0xc0 || code == 0xc2 || code == 0xc3;
    return code == 0x3c || code == 0x13c || code == 0xc0 || code == 0xc4 || code == 0xc5 ||
           code == 0x4f2e || code == 0x412e;
}

/* Events in 256 ticks of the time stamp counter. */
static u64 rate(const struct cpu *c, int i)
{
    static const u16 fixed[] = {0xc0, 0x3c, 0x3c, 0x1a4, 0x73, 0x19c, 0x2c2};
    int is_fixed = i >= FIXED && i < L3;
    u64 select = is_fixed ? fixed[i - FIXED] : c->select[i];
    u32 code = select & (i < UMC ? 0xff00ffff : 0xffff);
    u64 on = is_fixed ? c->fixed_control >> 4 * (i - FIXED) & 3 : select & BIT(i < UMC ? 22 : 31);

    if (model.is_dead || !on || (model.is_filtered && !is_allowed(code)))
        return 0;
    if (code == (model.is_amd ? 0x76 : 0x3c) || (!model.is_amd && code == 0x13c))
        return 256;
    if (code == 0xc0)
        return 384;
    if (!model.is_amd && code == 0x1a4)
        return 256 * c->kind->width;
    return 1 + ((code & 255) + (code >> 8 & 255) + (code >> 24)) % 31;
}

static volatile u64 *guest(const struct cpu *c, u64 address)
{
    u64 entry = AT(u64, c->vmcb + CR3) & ~0xfffull;
    int shift = 48;

    do
        entry = AT(u64, (entry & LOW(40) & ~0xfffull) + 8 * (address >> (shift -= 9) & 511));
    while (shift > 12 && !(entry & 0x80));
    return &AT(u64, (entry & LOW(40) & ~LOW(shift)) | (address & LOW(shift)));
}

/* A PEBS record with an address and a time, and zeros for the rest. */
static void record(struct cpu *c, int i)
{
    u64 format = c->kind->capabilities >> 8 & 15, groups = format < 4 ? 0 : c->pebs_groups & 3;
    u64 size = format < 4 ? 200 : 32 + 32 * (groups & 1) + 72 * (groups & 2);
    u64 at = *guest(c, c->store + 40), ip = AT(u64, c->vmcb + RIP);
    int reload = i >= FIXED && format < 5 ? i - FIXED + 8 : i;

    c->count[i] = *guest(c, c->store + 64 + 8 * reload) & LOW(48);
    if (at + size > *guest(c, c->store + 48))
        return;
    for (u64 offset = 0; offset < size; offset += 8)
        *guest(c, at + offset) = 0;
    *guest(c, at) = format < 4 ? 0 : size << 48 | groups;
    *guest(c, at + 8) = *guest(c, at + (format < 4 ? 176 : 8)) = ip;
    *guest(c, at + (format < 4 ? 144 : 16)) = BIT(i);
    *guest(c, at + (format < 4 ? 192 : 24)) = c->then << 8;
    *guest(c, c->store + 40) = at + size;
    if (at + size >= *guest(c, c->store + 56))
        c->status |= BIT(62);
}

void pmu_advance(struct cpu *c, int at_interrupt)
{
    u64 now = __builtin_ia32_rdtsc() >> 8, ticks = now - c->then, before = c->status;
    int raise = 0;

    c->then = now;
    for (int i = L3; model.is_amd && i < COUNTERS; i++)
        if (c->select[i])
            c->count[i] += ticks * rate(c, i);
    for (u64 left = c->enabled & LOW(L3 - 1); left; left &= left - 1) {
        int i = __builtin_ctzll(left);
        u64 step = rate(c, i);

        c->count[i] += ticks * step;
        if (!at_interrupt || !step || c->count[i] < BIT(48))
            continue;
        c->count[i] &= LOW(48);
        if (c->pebs & BIT(i)) {
            record(c, i);
        } else {
            c->status |= BIT(i);
            raise |= i < FIXED ? c->select[i] >> 20 & 1 : c->fixed_control >> 4 * (i - FIXED) & 8;
        }
    }
    if (raise || (c->status & ~before & BIT(62)))
        AT(u32, 0xfee00300) = 0x40400; /* An NMI to this CPU. */
}

u64 *pmu_find_msr(struct cpu *c, u32 n)
{
    static const struct {
        u32 first, count, step, index, is_count;
    } banks[] = {
        {0xc1, 10, 1, 0, 1},        {0x4c1, 10, 1, 0, 1},           {0x186, 10, 1, 0, 0},
        {0x309, 7, 1, FIXED, 1},    {0x1900, 10, 4, 0, 1},          {0x1901, 10, 4, 0, 0},
        {0x1980, 7, 4, FIXED, 1},   {0xc0010200, 6, 2, 0, 0},       {0xc0010201, 6, 2, 0, 1},
        {0xc0010230, 6, 2, L3, 0},  {0xc0010231, 6, 2, L3, 1},      {0xc0010240, 16, 2, FABRIC, 0},
        {0xc0010800, 8, 2, UMC, 0}, {0xc0010241, 16, 2, FABRIC, 1}, {0xc0010801, 8, 2, UMC, 1}};

    for (u32 i = 0; i < sizeof banks / sizeof *banks; i++) {
        u32 offset = n - banks[i].first, step = banks[i].step;

        if (offset < banks[i].count * step && offset % step == 0)
            return (banks[i].is_count ? c->count : c->select) + banks[i].index + offset / step;
    }
    switch (n) {
    case 0x38d:
        return &c->fixed_control;
    case 0x38e:
    case 0xc0000300:
        return &c->status;
    case 0x38f:
    case 0xc0000301:
        return &c->enabled;
    case 0x3f1:
        return &c->pebs;
    case 0x3f2:
        return &c->pebs_groups;
    case 0x600:
        return &c->store;
    case 0x1a0:
    case 0x1a6:
    case 0x1a7:
    case 0x329:
    case 0x345:
    case 0x390:
    case 0xc0000302:
    case 0x3f6:
    case 0x3f7:
        return &c->plain[n & 0x3ff];
    }
    return 0;
}

/* Retiring 40%, bad speculation 10%, front end 20%, back end 30%; then level 2. */
static u64 metrics(const struct cpu *c)
{
    return c->count[FIXED + 3] ? 0x321e14194c331a66 : 0;
}

static void answer(struct cpu *c, u64 value)
{
    AT(u64, c->vmcb + RAX) = (u32)value;
    c->r.rdx = value >> 32;
}

void answer_msr(struct cpu *c, int is_write)
{
    u32 n = c->r.rcx;
    u64 *place = pmu_find_msr(c, n), value = c->r.rdx << 32 | AT(u32, c->vmcb + RAX);
    u64 mask = place >= c->count && place < c->count + COUNTERS ? LOW(48) : ~0ull;

    if (!is_write)
        answer(c, n == 0x329 ? metrics(c) : place ? *place & mask : 0);
    else if (n == 0x390 || n == 0xc0000302)
        c->status &= ~value;
    else if (place)
        *place = (n < 0x100 ? (u64)(int)value : value) & mask;
}

void answer_rdpmc(struct cpu *c)
{
    u32 n = c->r.rcx, i = n & 31;

    if (model.is_amd && i >= 6)
        i = i < 10 ? FABRIC + i - 6 : i < 16 ? L3 + i - 10 : FABRIC + i - 12;
    answer(c, n & BIT(29) ? metrics(c) : c->count[n & BIT(30) ? FIXED + i % 8 : i] & LOW(48));
}
