/* What LIKWID's names for events are in pmux. A checkout's table gives the code of a core event.
 * Without one, the name is turned into the vendor's, which another catalog may define. */
#include "lib/support/name.h"
#include "plugins/converters/likwid/likwid.h"

#include <stdlib.h>
#include <string.h>

static const char *look_up(const struct pmux_pair *pairs, size_t count, const char *key)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(pairs[i].key, key) == 0)
            return pairs[i].value;
    return NULL;
}

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Those of fixed counters, of model-specific registers and of AMD's uncore. */
static const char *fixed_name(const char *event)
{
    static const struct pmux_pair names[] = {
        {"INSTR_RETIRED_ANY", "instructions"},
        {"CPU_CLK_UNHALTED_CORE", "cycles"},
        {"CPU_CLK_UNHALTED_REF", "ref-cycles"},
        {"TOPDOWN_SLOTS", "slots"},
        {"INST_RETIRED_ANY", "instructions"},
        {"ACTUAL_CPU_CLOCK", "msr/aperf/"},
        {"MAX_CPU_CLOCK", "msr/mperf/"},
        {"APERF", "msr/aperf/"},
        {"MPERF", "msr/mperf/"},
        {"PPERF", "msr/pperf/"},
        {"PWR_PKG_ENERGY", "power/energy-pkg/"},
        {"PWR_PP0_ENERGY", "power/energy-cores/"},
        {"PWR_PP1_ENERGY", "power/energy-gpu/"},
        {"PWR_DRAM_ENERGY", "power/energy-ram/"},
        {"PWR_PLATFORM_ENERGY", "power/energy-psys/"},
        {"RAPL_PKG_ENERGY", "power/energy-pkg/"},
        {"RAPL_CORE_ENERGY", "power_core/energy-core/"},
        {"CAS_CMD_RD", "umc_cas_cmd.rd"},
        {"CAS_CMD_WR", "umc_cas_cmd.wr"},
        {"L3_LOOKUP_STATE_MISS", "l3_lookup_state.l3_miss"},
        {"L3_LOOKUP_STATE_ALL_TYPES", "l3_lookup_state.all_coherent_accesses_to_l3"}};

    return look_up(names, COUNT_OF(names), event);
}

/* LIKWID reads a fraction where the kernel gives slots. */
static term topdown_fraction(struct sheet *sheet, const char *counter)
{
    static const char *const names[] = {
        "topdown-retiring",  "topdown-bad-spec",      "topdown-fe-bound",  "topdown-be-bound",
        "topdown-heavy-ops", "topdown-br-mispredict", "topdown-fetch-lat", "topdown-mem-bound"};
    unsigned long byte = strtoul(counter + strlen("TMA"), NULL, 10);

    if (byte >= COUNT_OF(names))
        return term_fail(&sheet->terms, "the counter %s is not known", counter);
    return term_binary(&sheet->terms, TERM_DIVIDE, term_name(&sheet->terms, names[byte]),
                       sheet_constant(sheet, "topdown_total",
                                      "`topdown-retiring` + `topdown-bad-spec` + "
                                      "`topdown-fe-bound` + `topdown-be-bound`",
                                      false));
}

/* Intel writes a dot after the event's family, where LIKWID has one more underscore. */
static const char *intel_name(struct arena *arena, const char *prefix, const char *event)
{
    static const char families[] =
        "ARITH ASSISTS AVX_INSTS BACLEARS BR_INST_RETIRED BR_MISP_RETIRED CAS_COUNT CAS_COUNT_SCH0 "
        "CAS_COUNT_SCH1 CPU_CLK_UNHALTED CYCLE_ACTIVITY DTLB_LOAD_MISSES DTLB_STORE_MISSES "
        "EXE_ACTIVITY FP_ARITH_INST_RETIRED FP_ARITH_INST_RETIRED2 FP_COMP_OPS_EXE "
        "FP_FLOPS_RETIRED FP_INST_RETIRED FRONTEND_RETIRED ICACHE ICACHE_16B ICACHE_64B "
        "ICACHE_DATA "
        "ICACHE_TAG IDI_MISC IDQ IDQ_UOPS_NOT_DELIVERED INST_RETIRED INT_MISC ITLB_MISSES L1D "
        "L1D_PEND_MISS L2_LINES_IN L2_LINES_OUT L2_RQSTS L2_TRANS LD_BLOCKS LLC_LOOKUP LLC_VICTIMS "
        "LONGEST_LAT_CACHE MACHINE_CLEARS MEM_INST_RETIRED MEM_LOAD_L3_HIT_RETIRED "
        "MEM_LOAD_L3_MISS_RETIRED MEM_LOAD_RETIRED MEM_LOAD_UOPS_RETIRED MEM_UOPS_RETIRED "
        "OFFCORE_REQUESTS OFFCORE_REQUESTS_OUTSTANDING RESOURCE_STALLS RXL_FLITS SIMD_FP_256 "
        "TOPDOWN TOPDOWN_BAD_SPECULATION TOPDOWN_BE_BOUND TOPDOWN_FE_BOUND TOPDOWN_RETIRING "
        "TOR_INSERTS TOR_OCCUPANCY TXL_FLITS UOPS_DISPATCHED UOPS_DISPATCHED_PORT UOPS_EXECUTED "
        "UOPS_EXECUTED_PORT UOPS_ISSUED UOPS_RETIRED ";
    size_t longest = 0;

    for (const char *family = families; *family; family += strcspn(family, " ") + 1) {
        size_t length = strcspn(family, " ");

        if (length > longest && !strncmp(event, family, length) && event[length] == '_')
            longest = length;
    }
    return arena_printf(arena, "%s%.*s%s%s", prefix, (int)longest, event, longest ? "." : "",
                        event + longest + (longest != 0));
}

static const char *uncore_prefix(const char *counter)
{
    static const struct pmux_pair boxes[] = {{"MBOX", "UNC_M_"},   {"HBM", "UNC_MCHBM_"},
                                             {"CBOX", "UNC_CHA_"}, {"UPI", "UNC_UPI_"},
                                             {"BBOX", "UNC_H_"},   {"WBOX", "UNC_P_"}};

    for (size_t i = 0; i < COUNT_OF(boxes); i++)
        if (starts_with(counter, boxes[i].key))
            return boxes[i].value;
    return NULL;
}

bool is_box(const char *counter)
{
    const char *number = counter + strcspn(counter, "0123456789");
    const char *after = number + strspn(number, "0123456789");

    return *after == 'C' || starts_with(after, "FIX");
}

/* AMD's names have nothing in common with LIKWID's. These codes are the same on every Zen that has
 * the event. */
static const char *zen_encoding(const char *event)
{
    static const struct pmux_pair encodings[] = {
        {"CPU_CLOCKS_UNHALTED", "event=0x76"},
        {"RETIRED_INSTRUCTIONS", "event=0xc0"},
        {"RETIRED_UOPS", "event=0xc1"},
        {"RETIRED_BRANCH_INSTR", "event=0xc2"},
        {"RETIRED_MISP_BRANCH_INSTR", "event=0xc3"},
        {"DIV_BUSY_CYCLES", "event=0xd3"},
        {"DIV_OP_COUNT", "event=0xd4"},
        {"LS_DISPATCH_LOADS", "event=0x29,umask=0x1"},
        {"LS_DISPATCH_STORES", "event=0x29,umask=0x2"},
        {"UOPS_DISP_FROM_ANY", "event=0xaa,umask=0x7"},
        {"DISPATCH_STALLS_PER_SLOT_FRONTEND", "event=0x1a0,umask=0x1"},
        {"DISPATCH_STALLS_PER_SLOT_BACKEND", "event=0x1a0,umask=0x1e"},
        {"DISPATCH_STALLS_PER_SLOT_OTHER_SMT_THREAD", "event=0x1a0,umask=0x60"}};

    return look_up(encodings, COUNT_OF(encodings), event);
}

static const char *core_name(struct chip *chip, const char *event)
{
    int row = map_find_text(&chip->table_names, event);
    const char *encoding = row >= 0       ? chip->table_encodings.items[row]
                           : chip->is_zen ? zen_encoding(event)
                                          : NULL;
    size_t known = chip->defined.entries.count;

    if (!encoding)
        return chip->vendor == VENDOR_INTEL ? intel_name(&chip->sheet.arena, "", event) : event;
    chip->sheet.arena.failed |= map_add_text(&chip->defined, event) < 0;
    if (chip->defined.entries.count > known)
        emit_event(&chip->sheet.file, &(struct emit_event){.name = event, .encoding = encoding});
    return event;
}

/* NULL if an option has no suffix in pmux. */
static const char *add_options(struct arena *arena, const char *name, const char *options)
{
    static const struct pmux_pair suffixes[] = {
        {"EDGEDETECT", "e"}, {"INVERT", "i"}, {"THRESHOLD", "c"}};
    char *rest = arena_strdup(arena, options ? options + 1 : NULL), *value;

    while (name && (value = strsep(&rest, ":"))) {
        const char *letter = look_up(suffixes, COUNT_OF(suffixes), strsep(&value, "="));

        name = letter ? arena_printf(arena, "%s:%s%s", name, letter, value ? value : "1") : NULL;
    }
    return name;
}

term event_term(struct chip *chip, const char *counter, const char *event)
{
    struct sheet *sheet = &chip->sheet;
    const char *prefix = chip->vendor == VENDOR_INTEL ? uncore_prefix(counter) : NULL, *name;

    if (starts_with(counter, "TMA"))
        return topdown_fraction(sheet, counter);
    if (starts_with(counter, "PMC"))
        name = core_name(chip, event);
    else
        name = prefix ? intel_name(&sheet->arena, prefix, event) : fixed_name(event);
    name = add_options(&sheet->arena, name, strchr(counter, ':'));
    return name ? term_name(&sheet->terms, name)
                : term_fail(&sheet->terms, "pmux cannot count %s on %s", event, counter);
}
