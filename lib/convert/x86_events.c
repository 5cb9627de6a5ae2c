#include "lib/convert/x86_events.h"

#include "lib/support/name.h"
#include "lib/support/number.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FIXED_BASE = 32, UNCORE_FIXED_EVENT = 0xff, SLOTS_COUNTER = 3, LIST_SIZE = 128 };

struct reader {
    const json_t *event;
    const char *name;
    const char *bad_key;
    struct buffer encoding;
};

/* Of several codes, as in "0xB7, 0xBB", the kernel wants the first. An absent field is 0. */
static uint64_t number(struct reader *reader, const char *key)
{
    const json_t *field = json_object_get(reader->event, key);
    const char *text = or_empty(json_string_value(field));
    uint64_t value = 0;
    char first[32];

    if (json_is_integer(field) && json_integer_value(field) >= 0)
        return (uint64_t)json_integer_value(field);
    text += strspn(text, " ");
    snprintf(first, sizeof first, "%.*s", (int)strcspn(text, ", "), text);
    if (first[0] && first[1] == 'X')
        first[1] = 'x';
    if (json_is_number(field) || (first[0] && !name_equal(first, "null") &&
                                  !name_equal(first, "na") && !number_parse_u64(first, &value)))
        reader->bad_key = key;
    return value;
}

static void add_term(struct reader *reader, const char *term, uint64_t value)
{
    if (value)
        buffer_printf(&reader->encoding, value < 10 ? ",%s=%" PRIu64 : ",%s=0x%" PRIx64, term,
                      value);
}

static void add_code(struct reader *reader, uint64_t code, uint64_t mask)
{
    buffer_printf(&reader->encoding, "event=0x%" PRIx64, code);
    if (mask)
        buffer_printf(&reader->encoding, ",umask=0x%" PRIx64, mask);
}

static void add_terms(struct reader *reader, const struct pmux_pair *fields, size_t count)
{
    for (size_t i = 0; i < count; i++)
        add_term(reader, fields[i].value, number(reader, fields[i].key));
}

/* Fixed counters are bits from FIXED_BASE. */
static uint64_t counter_mask(const json_t *event, const char *key)
{
    const char *text = or_empty(json_text(event, key));
    uint64_t mask = 0;
    char *end;

    if (strcasestr(text, "fixed"))
        return UINT64_C(1) << FIXED_BASE;
    for (; isdigit((unsigned char)*text); text = end + strspn(end, ", ")) {
        unsigned long counter = strtoul(text, &end, 10);

        mask |= counter < 64 ? UINT64_C(1) << counter : 0;
    }
    return mask;
}

static const char *print_counters(char text[LIST_SIZE], uint64_t mask)
{
    int length = 0;

    text[0] = '\0';
    for (unsigned first = 0, last; first < FIXED_BASE; first = last + 1) {
        for (last = first; last + 1 < FIXED_BASE && (mask >> last & 3) == 3;)
            last++;
        if (mask >> first & 1)
            length += snprintf(text + length, LIST_SIZE - (size_t)length,
                               last > first ? "%s%u-%u" : "%s%u", length ? "," : "", first, last);
    }
    return text;
}

/* ---- The core ---- */

/* Tables disagree on whether fixed counters are numbered from 0, so the mask or the name decides.
 */
static unsigned fixed_counter(struct reader *reader)
{
    uint64_t mask = number(reader, "UMask");

    if (mask && mask <= 16 && !number(reader, "EventCode"))
        return (unsigned)mask - 1;
    return strcasestr(reader->name, "INST_RETIRED") ? 0 : strcasestr(reader->name, ".REF") ? 2 : 1;
}

static void encode_core(struct reader *reader, int fixed)
{
    static const struct pmux_pair fields[] = {{"AnyThread", "any"},
                                              {"EdgeDetect", "edge"},
                                              {"Invert", "inv"},
                                              {"CounterMask", "cmask"},
                                              {"Equal", "eq"}};
    uint64_t msr = number(reader, "MSRIndex");

    if (fixed >= 0)
        add_code(reader, 0, (uint64_t)fixed + 1);
    else
        add_code(reader, number(reader, "EventCode"),
                 number(reader, "UMask") | number(reader, "UMaskExt") << 8);
    add_terms(reader, fields, COUNT_OF(fields));
    if (msr)
        add_term(reader,
                 msr == 0x3f6                   ? "ldlat"
                 : msr == 0x3f7                 ? "frontend"
                 : msr == 0x1a6 || msr == 0x1a7 ? "offcore_rsp"
                                                : "config1",
                 number(reader, "MSRValue"));
}

/* ---- The uncore ---- */

static bool is_free_running(const json_t *event)
{
    return name_equal(or_empty(json_text(event, "CounterType")), "FREERUN");
}

void x86_uncore_pmu(const json_t *event, char pmu[PMU_NAME_SIZE])
{
    static const struct pmux_pair renamed[] = {
        {"CBO", "cbox"},     {"SBO", "sbox"},       {"QPI LL", "qpi"},   {"UPI LL", "upi"},
        {"iMPH-U", "arb"},   {"NCU", "clock"},      {"iMC_DCLK", "imc"}, {"L3PMC", "amd_l3"},
        {"DFPMC", "amd_df"}, {"UMCPMC", "amd_umc"}, {"core", ""},        {"cpu", ""}};
    const char *unit = or_empty(json_text(event, "Unit"));
    const char *controller = strstr(or_empty(json_text(event, "EventName")), "_MC");

    for (size_t i = 0; i < COUNT_OF(renamed); i++)
        if (name_equal(unit, renamed[i].key))
            unit = renamed[i].value;
    if (strncmp(unit, "cpu_", 4) == 0)
        unit = "";
    if (!is_free_running(event))
        snprintf(pmu, PMU_NAME_SIZE, "%s", unit);
    else if (controller && isdigit((unsigned char)controller[3]))
        snprintf(pmu, PMU_NAME_SIZE, "%s_free_running_%c", unit, controller[3]);
    else
        snprintf(pmu, PMU_NAME_SIZE, "%s_free_running", unit);
    for (char *at = pmu; *at; at++)
        *at = *at == ' ' ? '_' : (char)tolower((unsigned char)*at);
}

/* The kernel gives each kind of free-running counter a mask of its own. 0: not known. */
static uint64_t free_running_mask(const char *name)
{
    static const struct {
        const char *part;
        uint64_t mask;
    } kinds[] = {{"CLOCKTICKS", 0x10}, {"TOTAL", 0x10}, {"BANDWIDTH_IN", 0x20},
                 {"RDCAS", 0x20},      {"WRCAS", 0x30}, {"BANDWIDTH_OUT", 0x30}};
    const char *port = strstr(name, ".PART");

    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (strstr(name, kinds[i].part))
            return kinds[i].mask | (port ? strtoul(port + strlen(".PART"), NULL, 10) & 0xf : 0);
    return 0;
}

/* Returns why it cannot be counted, or NULL. */
static const char *encode_uncore(struct reader *reader, bool is_fixed)
{
    static const struct pmux_pair fields[] = {
        {"EdgeDetect", "edge"},         {"Invert", "inv"},      {"CounterMask", "thresh"},
        {"PortMask", "ch_mask"},        {"FCMask", "fc_mask"},  {"EnAllCores", "enallcores"},
        {"EnAllSlices", "enallslices"}, {"SliceId", "sliceid"}, {"ThreadMask", "threadmask"},
        {"RdWrMask", "rdwrmask"}};
    const char *filter = or_empty(json_text(reader->event, "Filter"));

    if (is_fixed || is_free_running(reader->event)) {
        uint64_t mask = is_fixed ? 0 : free_running_mask(reader->name);

        add_code(reader, UNCORE_FIXED_EVENT, mask);
        return is_fixed || mask ? NULL : "the kernel's code for this counter is not known";
    }

    /* Where a port or traffic class is given, the extended mask only repeats them. */
    bool repeats = number(reader, "PortMask") || number(reader, "FCMask");
    add_code(reader, number(reader, "EventCode") | number(reader, "ExtSel") << 8,
             number(reader, "UMask") | (repeats ? 0 : number(reader, "UMaskExt") << 8));
    add_terms(reader, fields, COUNT_OF(fields));
    if (name_equal(filter, "Filter1"))
        add_term(reader, "config1", number(reader, "FILTER_VALUE") << 32);
    else if (strchr(filter, '='))
        buffer_printf(&reader->encoding, ",%s", filter);
    return NULL;
}

/* ---- Entries ---- */

const char *scale_and_unit(const json_t *entry, double *scale)
{
    const char *text = json_text(entry, "ScaleUnit");
    char *unit = NULL;

    *scale = text ? number_scan(text, &unit) : 1;
    if (!(*scale > 0) || !isfinite(*scale))
        *scale = 1;
    return unit && *unit ? unit + strspn(unit, " ") : NULL;
}

/* A colon starts a suffix, so "X:request=A:response=B" becomes "X.A.B", as in perf. */
static void copy_name(char name[NAME_LIMIT + 1], const char *text)
{
    size_t length = 0;

    for (; *text && length < NAME_LIMIT; text++) {
        size_t key = *text == ':' ? strcspn(text, "=.") : 0;

        name[length++] = *text == ':' ? '.' : *text;
        text += text[key] == '=' ? key : 0;
    }
    name[length] = '\0';
}

static const char *errata_of(const json_t *event)
{
    const char *errata = or_empty(json_text(event, "Errata"));

    return name_equal(errata, "null") || name_equal(errata, "0") ? NULL : errata;
}

static void write_event(struct event_table *table, struct reader *reader)
{
    const json_t *event = reader->event;
    uint64_t mask = counter_mask(event, "Counter"), wider = counter_mask(event, "CounterHTOff");
    char pmu[PMU_NAME_SIZE], counters[LIST_SIZE], smt_off[LIST_SIZE];
    const char *unavailable = NULL, *brief = json_text(event, "BriefDescription");
    uint64_t pebs = number(reader, "PEBS");
    bool is_fixed = mask >> FIXED_BASE;

    x86_uncore_pmu(event, pmu);
    print_counters(counters, is_free_running(event) ? 0 : mask);
    if (pmu[0]) {
        unavailable = encode_uncore(reader, is_fixed);
    } else {
        int fixed = is_fixed ? (int)fixed_counter(reader) : -1;

        encode_core(reader, fixed);
        if (is_fixed)
            snprintf(counters, sizeof counters, "fixed%d", fixed);
        table->fixed_counters |= is_fixed ? UINT64_C(1) << fixed : 0;
        table->counters |= (uint32_t)mask;
        table->counters_smt_off |= (uint32_t)wider;
    }

    struct pmux_pair attributes[] = {
        {"pmu", pmu},
        {"counters", counters},
        {"counters_smt_off", print_counters(smt_off, wider == mask || is_fixed ? 0 : wider)},
        {"alone", number(reader, "TakenAlone") ? "true" : NULL},
        {"precise", pebs == 2                           ? "2"
                    : pebs || number(reader, "Precise") ? "1"
                                                        : NULL},
        {"errata", errata_of(event)},
        {"unavailable", unavailable}};
    struct emit_event entry = {.name = reader->name,
                               .description = brief ? brief : json_text(event, "PublicDescription"),
                               .encoding = buffer_text(&reader->encoding),
                               .attributes = attributes,
                               .attribute_count = COUNT_OF(attributes)};
    entry.unit = scale_and_unit(event, &entry.scale);
    emit_event(&table->file, &entry);
}

int x86_event_add(struct event_table *table, const json_t *event, struct pmux_error *error)
{
    char name[NAME_LIMIT + 1];
    struct reader reader = {.event = event, .name = name};
    size_t known = table->names.entries.count;

    copy_name(name, or_empty(json_text(event, "EventName")));
    if (!name[0])
        return fail(error, -EINVAL, "an event has no EventName");
    if (map_add_text(&table->names, name) < 0)
        return fail_memory(error);
    if (table->names.entries.count == known)
        return 0;
    write_event(table, &reader);

    int rc = reader.encoding.failed ? fail_memory(error) : 0;
    buffer_free(&reader.encoding);
    return reader.bad_key ? fail(error, -EINVAL, "the %s of %s is no number", reader.bad_key, name)
                          : rc;
}

static void add_count(struct event_table *table, const char *key, uint64_t mask)
{
    char count[8];

    if (!mask)
        return;
    snprintf(count, sizeof count, "%d", 64 - __builtin_clzll(mask));
    emit_attribute(&table->file, key, count);
}

void x86_table_finish(struct event_table *table)
{
    bool has_slots = table->fixed_counters >> SLOTS_COUNTER & 1;

    add_count(table, "counters", table->counters);
    add_count(table, "counters_smt_off", table->counters_smt_off);
    /* A fourth would be taken for the slots counter, which E-cores skip. */
    add_count(table, "fixed_counters",
              has_slots ? table->fixed_counters
                        : table->fixed_counters & ((1u << SLOTS_COUNTER) - 1));
}

void event_table_free(struct event_table *table)
{
    emit_free(&table->file);
    map_free(&table->names);
    *table = (struct event_table){0};
}
