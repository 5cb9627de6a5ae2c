#include "backends/linux/account/figures.h"

/* A measured time is promised to be within 5% or 10 ms. These leave a margin. */
enum { TOLERANCE_NS = 8 * MILLISECOND, TOLERANCE_PARTS = 25 };

void figures_miss(struct figures *figures, figure_set set, const char *reason)
{
    FOR_EACH_FIGURE (figure, set & ~figures->missing)
        figures->reason[figure] = reason;
    figures->missing |= set;
}

void figures_doubt(struct figures *figures, figure_set set, const char *reason)
{
    FOR_EACH_FIGURE (figure, set & ~(figures->missing | figures->estimated))
        figures->reason[figure] = reason;
    figures->estimated |= set;
}

bool is_tolerable(int64_t error_ns, int64_t value_ns)
{
    return error_ns <= greater(TOLERANCE_NS, value_ns / TOLERANCE_PARTS);
}

void figures_allow_for(struct figures *figures, figure_set times, int64_t error_ns,
                       const char *reason)
{
    FOR_EACH_FIGURE (figure, times)
        if (!is_tolerable(error_ns, figures->value[figure]))
            figures_doubt(figures, FIGURE_BIT(figure), reason);
}
