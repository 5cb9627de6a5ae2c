#include "plugins/converters/rocprof_compute/formula.h"

#include "lib/support/name.h"

#include <string.h>

struct translation {
    struct sheet *sheet;
    const char *level;
    bool reads_dispatches, aggregates;
};

/* Each $variable, its name in Omniperf 1.x, and its value where a capture's sysinfo.csv gives
 * none. */
static const struct variable {
    const char *name, *former, *value;
} variables[] = {
    {"cu_per_gpu", "numCU", "simd_count / simd_per_cu"},
    {"se_per_gpu", "numSE", "array_count / simd_arrays_per_engine"},
    {"max_sclk", "sclk", "max_engine_clk_fcompute"},
    {"max_waves_per_cu", "maxWavesPerCU", "max_waves_per_simd * simd_per_cu"},
    {"wave_size", "waveSize", "wave_front_size"},
    {"total_l2_chan", "L2Banks", "count(TCC_HIT[*])"},
    {"hbm_bw", "hbmBW", "builtin:usual_hbm_bw"},
    {"hbmBandwidth", "", "hbm_bw if has(hbm_bw) else builtin:usual_hbm_bw"},
    {"sqc_per_gpu", "numSQC", NULL},
    {"lds_banks_per_cu", "", "32"},
    {"num_xcd", "", "num_xcc if has(num_xcc) else 1"},
    {"denom", "", "SQ_WAVES"},
};

static const char ACTIVE_UNITS[] =
    "TO_INT(MIN(ROUND(AVG(4 * SQ_BUSY_CU_CYCLES / $GRBM_GUI_ACTIVE_PER_XCD), 0) / $max_waves_per_cu"
    " * 8 + MIN(MOD(ROUND(AVG(4 * SQ_BUSY_CU_CYCLES / $GRBM_GUI_ACTIVE_PER_XCD), 0),"
    " $max_waves_per_cu), 8), $cu_per_gpu))";
static const char BUSY_CYCLES[] = "ROUND(AVG((EndNs - BeginNs) / 1000 * $max_sclk), 0)";

static const struct pmux_pair renamed_columns[] = {
    {"grd", "Grid_Size"},           {"wgr", "Workgroup_Size"},
    {"lds", "LDS_Per_Workgroup"},   {"scr", "Scratch_Per_Workitem"},
    {"vgpr", "Arch_VGPR"},          {"arch_vgpr", "Arch_VGPR"},
    {"accum_vgpr", "Accum_VGPR"},   {"sgpr", "SGPR"},
    {"BeginNs", "Start_Timestamp"}, {"EndNs", "End_Timestamp"}};

/* A quoted string and an index, as in TCC_HIT[3], count as parts of a name. */
static size_t measure(const char *text)
{
    size_t length = *text == '"' ? 1 + strcspn(text + 1, "\"")
                                 : strspn(text, "$ABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                                "abcdefghijklmnopqrstuvwxyz_0123456789");

    if (*text != '"' && length && text[length] == '[')
        length += strcspn(text + length, "]");
    return length + (length && (text[length] == '"' || text[length] == ']'));
}

static struct dialect dialect_of(struct translation *translation);

static term variable_term(struct translation *translation, const char *name)
{
    struct sheet *sheet = translation->sheet;
    struct dialect dialect = dialect_of(translation);
    const char *per_chiplet = strstr(name, "_PER_XCD");

    if (strcmp(name, "numActiveCUs") == 0)
        return term_parse(&sheet->terms, &dialect, ACTIVE_UNITS);
    if (strcmp(name, "kernelBusyCycles") == 0)
        return term_parse(&sheet->terms, &dialect, BUSY_CYCLES);
    if (per_chiplet)
        return term_binary(&sheet->terms, TERM_DIVIDE,
                           term_name(&sheet->terms, arena_strndup(&sheet->arena, name,
                                                                  (size_t)(per_chiplet - name))),
                           variable_term(translation, "num_xcd"));
    for (const struct variable *known = variables; known < variables + COUNT_OF(variables); known++)
        if (strcmp(name, known->name) == 0 || strcmp(name, known->former) == 0)
            return sheet_constant(sheet, known->name, known->value, false);
    return *name ? sheet_constant(sheet, name, NULL, false) : 0;
}

static term name_term(void *context, const char *name)
{
    struct translation *translation = context;
    struct terms *terms = &translation->sheet->terms;
    const char *index = strchr(name, '[');

    if (*name == '$')
        return variable_term(translation, name + 1);
    if (*name == '"' || strcmp(name, "None") == 0)
        return term_verbatim(terms, "none");
    translation->reads_dispatches = true;
    /* A table that repeats its row for each channel becomes one vector. */
    if (index)
        return term_verbatim(terms, "%.*s%s", (int)(index - name), name,
                             index[1] == ':' ? "[*]" : index);
    if (translation->level && strcmp(name, "SQ_ACCUM_PREV_HIRES") == 0)
        name = arena_printf(&translation->sheet->arena, "%s_ACCUM", translation->level);
    for (size_t i = 0; i < COUNT_OF(renamed_columns) && name; i++)
        if (strcmp(name, renamed_columns[i].key) == 0)
            name = renamed_columns[i].value;
    return term_name(terms, name);
}

static term call_term(void *context, const char *function, term arguments)
{
    static const struct pmux_pair over_dispatches[] = {
        {"AVG", "mean_of"},      {"MIN", "min_of"},    {"MAX", "max_of"},
        {"MEDIAN", "median_of"}, {"STD", "stddev_of"}, {"SUM", "sum_of"}};
    static const struct pmux_pair others[] = {{"MIN", "min"},
                                              {"MAX", "max"},
                                              {"ROUND", "round"},
                                              {"TO_INT", "trunc"},
                                              {"QUANTILE", "quantile_of"}};
    struct translation *translation = context;
    struct terms *terms = &translation->sheet->terms;
    struct term_node list = term_node(terms, arguments);

    for (size_t i = 0; i < COUNT_OF(over_dispatches) && list.kind != TERM_LIST; i++)
        if (strcmp(function, over_dispatches[i].key) == 0) {
            translation->aggregates = true;
            return term_call(terms, over_dispatches[i].value, arguments);
        }
    translation->aggregates |= strcmp(function, "QUANTILE") == 0;
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (strcmp(function, others[i].key) == 0)
            return term_call(terms, others[i].value, arguments);
    if (list.kind == TERM_LIST && strcmp(function, "MOD") == 0)
        return term_binary(terms, TERM_MODULO, list.operands[0], list.operands[1]);
    /* It only ever joins a count to its limit, as "75/104". */
    return list.kind == TERM_LIST && strcmp(function, "CONCAT") == 0 ? list.operands[0] : 0;
}

/* Timestamps are past what a double holds, so only their difference is an input. */
static term binary_term(void *context, enum term_kind kind, term left, term right)
{
    const struct translation *translation = context;
    struct terms *terms = &translation->sheet->terms;
    term duration = term_name(terms, "duration_time"), of_level;

    if (kind != TERM_SUBTRACT || left != term_name(terms, "End_Timestamp") ||
        right != term_name(terms, "Start_Timestamp"))
        return term_binary(terms, kind, left, right);
    if (!translation->level)
        return duration;
    of_level =
        term_name(terms, arena_printf(&translation->sheet->arena, "%s_NS", translation->level));
    return term_select(terms, of_level, term_call(terms, "has", of_level), duration);
}

static struct dialect dialect_of(struct translation *translation)
{
    return (struct dialect){translation, measure, name_term, call_term, binary_term, 0};
}

void formula_translate(struct sheet *sheet, struct sheet_metric *metric, const char *text,
                       const char *level)
{
    struct translation translation = {.sheet = sheet, .level = level};
    struct dialect dialect = dialect_of(&translation);

    sheet_formula(sheet, metric, &dialect, text);
    /* The tool draws such a column's spread over the dispatches. */
    if (metric->formula && translation.reads_dispatches && !translation.aggregates)
        metric->formula = term_call(&sheet->terms, "mean_of", metric->formula);
}
