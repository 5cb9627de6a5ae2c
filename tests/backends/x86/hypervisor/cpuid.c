/* Adds the PMU to what QEMU says of the CPU. */
#include "tests/backends/x86/hypervisor/hypervisor.h"

void answer_cpuid(struct cpu *c)
{
    const struct kind *k = c->kind, *common = &model.kinds[is_hybrid()];
    u32 leaf = AT(u32, c->vmcb + RAX), sub = c->r.rcx, a = leaf, b, x = sub, d;

    __asm__ volatile("cpuid" : "+a"(a), "=b"(b), "+c"(x), "=d"(d));
    if (leaf == 1 && !model.is_amd) {
        x |= BIT(15) | !model.is_virtual * BIT(2); /* PERF_CAPABILITIES, and the store for PEBS */
        d |= !model.is_virtual * BIT(21);
    } else if (leaf == 7 && sub == 0 && is_hybrid()) {
        a = 1, d |= BIT(15);
    } else if (leaf == 7 && sub == 1) {
        a |= model.has_leaf_23 * BIT(8);
    } else if (leaf == 0xa && !model.is_amd) {
        u32 version = model.is_virtual ? 2 : k->version;
        u32 fixed = common->fixed_mask & model.kinds->fixed_mask & (model.is_virtual ? 7 : 0xff);

        a = version | common->general << 8 | 48 << 16 | 8 << 24;
        b = fixed & 8 ? 0 : 0x80;
        x = version < 5 ? 0 : fixed;
        d = __builtin_ctz(~fixed) | 48 << 5 | (k->version >= 5) << 15;
    } else if (leaf == 0x1a && is_hybrid()) {
        a = (k == model.kinds ? 0x40 : 0x20) << 24 | (1 + model.has_leaf_23 + (k->version > 5));
    } else if (leaf == 0x23 && model.has_leaf_23) {
        a = sub == 0 ? 3 : sub == 1 ? LOW(k->general) : 0;
        b = sub == 0 ? 3 * (k->version > 5) : sub == 1 ? k->fixed_mask : 0;
    } else if (leaf == 0x80000001) {
        x = (x & ~BIT(2)) |
            model.is_amd * (BIT(22) | BIT(23) | !model.is_virtual * (BIT(24) | BIT(28)));
    } else if (leaf == 0x80000007) {
        d |= BIT(8); /* An invariant time stamp counter */
    } else if (leaf == 0x80000022 && model.is_amd && k->version) {
        a = 1, b = k->general | !model.is_virtual * (16 << 10 | 8 << 16), x = !model.is_virtual * 3;
    }
    AT(u64, c->vmcb + RAX) = a;
    c->r.rbx = b, c->r.rcx = x, c->r.rdx = d;
}
