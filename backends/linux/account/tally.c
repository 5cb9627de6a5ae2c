#include "backends/linux/account/account.h"

static void give_reason(struct tally *tally, uint32_t figures, const char *reason)
{
    for (; figures; figures &= figures - 1)
        tally->reason[__builtin_ctz(figures)] = reason;
}

void tally_miss(struct tally *tally, uint32_t figures, const char *reason)
{
    give_reason(tally, figures & ~tally->missing, reason);
    tally->missing |= figures;
}

void tally_doubt(struct tally *tally, uint32_t figures, const char *reason)
{
    give_reason(tally, figures & ~(tally->missing | tally->estimated), reason);
    tally->estimated |= figures;
}
