/* What the names and functions of perf's MetricExpr are in pmux. */
#include "lib/convert/x86_events.h"
#include "lib/support/name.h"
#include "lib/support/number.h"
#include "plugins/converters/pmu_events/pmu_events.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

const char *lower_case(struct arena *arena, const char *name)
{
    char *copy = arena_strdup(arena, name);

    for (char *at = copy; at && *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return or_empty(copy);
}

static size_t measure(const char *text)
{
    size_t length = *text == '#';
    bool in_terms = false; /* between a pair of '@', where '=' need not be escaped */

    while (isalnum((unsigned char)text[length]) ||
           (text[length] && strchr(in_terms ? "_.:@?\\=" : "_.:@?\\", text[length]))) {
        in_terms ^= text[length] == '@';
        length += text[length] == '\\' && text[length + 1] ? 2 : 1;
    }
    return length;
}

static term literal(struct scope *scope, const char *name)
{
    static const struct pmux_pair machine[] = {
        {"smt_on", "smt_on"},       {"core_wide", "core_wide"},
        {"num_cpus", "num_cpus"},   {"num_cpus_online", "num_cpus"},
        {"num_cores", "num_cores"}, {"slots", "slots"}};
    static const struct pmux_pair constants[] = {
        {"num_packages", "num_sockets"}, {"num_dies", "num_packages"}, {"has_pmem", "0"}};
    struct sheet *sheet = scope->sheet;

    for (size_t i = 0; i < COUNT_OF(machine); i++)
        if (name_equal(name, machine[i].key))
            return term_name(&sheet->terms, machine[i].value);
    if (name_equal(name, "num_dies"))
        literal(scope, "num_packages");
    for (size_t i = 0; i < COUNT_OF(constants); i++)
        if (name_equal(name, constants[i].key))
            return sheet_constant(sheet, constants[i].key, constants[i].value, false);
    if (name_equal(name, "system_tsc_freq"))
        return sheet_tsc_frequency(sheet);
    return sheet_constant(sheet, name, NULL, false);
}

/* ---- Events ---- */

/* NAME:MODIFIERS, PMU@NAME,TERMS@MODIFIERS, PMU@TERMS@ or NAME@TERMS@, cut up. */
struct event_text {
    const char *pmu, *name, *terms, *modifiers;
    const json_t *entry;
};

static const json_t *find_event(struct scope *scope, const char *name)
{
    return json_object_get(scope->model->events, lower_case(&scope->sheet->arena, name));
}

static struct event_text split_event(struct scope *scope, char *text)
{
    struct event_text event = {"", "", "", "", NULL};

    if (!strchr(text, '@')) {
        event.name = strsep(&text, ":");
    } else {
        const char *head = strsep(&text, "@");
        char *body = strsep(&text, "@");

        if (find_event(scope, head)) {
            event.name = head;
        } else {
            event.pmu = head;
            event.name = body[strcspn(body, ",=")] == '=' ? "" : strsep(&body, ",");
        }
        event.terms = or_empty(body);
    }
    event.modifiers = text ? text + (*text == ':') : "";
    event.entry = find_event(scope, event.name);
    return event;
}

/* "cmask=1,edge" as ":c1:e1", which names no PMU and so fits any. NULL if a term has no suffix. */
static const char *terms_as_suffixes(struct arena *arena, const char *terms)
{
    static const struct pmux_pair letters[] = {
        {"cmask", "c"}, {"edge", "e"}, {"inv", "i"}, {"umask", "u"}, {"eq", "eq"}};
    char *rest = arena_strdup(arena, *terms ? terms : NULL), *value;
    const char *suffixes = "";

    while (suffixes && (value = strsep(&rest, ","))) {
        const char *key = strsep(&value, "="), *letter = NULL;
        uint64_t number = 1;

        for (size_t i = 0; i < COUNT_OF(letters); i++)
            letter = strcmp(key, letters[i].key) == 0 ? letters[i].value : letter;
        if (!letter || (value && !number_parse_u64(value, &number)))
            return NULL;
        suffixes = arena_printf(arena, "%s:%s%" PRIu64, suffixes, letter, number);
    }
    return suffixes;
}

static const char *spell_event(struct scope *scope, const struct event_text *event)
{
    struct arena *arena = &scope->sheet->arena;
    const char *pmu = event->pmu, *colon = *event->modifiers ? ":" : "";
    bool on_core = !strcmp(pmu, "cpu") || !strncmp(pmu, "cpu_", 4) || !strncmp(pmu, "armv", 4);
    char uncore[PMU_NAME_SIZE];
    uint64_t code;

    x86_uncore_pmu(event->entry, uncore);
    if (!strcmp(pmu, "msr") && !strcmp(event->name, "tsc"))
        return "TSC";
    /* An Arm PMU's name varies from one machine to the next. */
    if (on_core && scope->model->is_arm && !strncmp(event->terms, "event=", 6) &&
        number_parse_u64(event->terms + 6, &code))
        return arena_printf(arena, "r%" PRIx64 "%s%s", code, colon, event->modifiers);

    const char *suffixes = terms_as_suffixes(arena, event->terms);
    if ((on_core || !*pmu) && *event->name && suffixes && (!*uncore || !*suffixes))
        return arena_printf(arena, "%s%s%s%s", event->name, suffixes, colon, event->modifiers);
    return arena_printf(arena, "%s/%s%s%s/%s",
                        *pmu      ? pmu
                        : *uncore ? uncore
                                  : "cpu",
                        event->name, *event->name && *event->terms ? "," : "", event->terms,
                        event->modifiers);
}

static term event_term(struct scope *scope, char *text)
{
    struct event_text event = split_event(scope, text);
    struct sheet *sheet = scope->sheet;
    double scale;

    if (strchr(event.modifiers, 'R')) {
        const json_t *mean = json_object_get(event.entry, "RetirementLatencyMean");

        return sheet_retire_latency(sheet, event.name,
                                    json_is_number(mean) ? json_number_value(mean) : -1);
    }
    /* perf's formulas see an event's count before its scale. */
    scale_and_unit(event.entry, &scale);
    return term_over(&sheet->terms, term_name(&sheet->terms, spell_event(scope, &event)), scale);
}

static term translate_name(void *context, const char *escaped)
{
    struct scope *scope = context;
    struct sheet *sheet = scope->sheet;
    char name[NAME_LIMIT + 1], *end = name;

    for (; *escaped; escaped++)
        if (*escaped != '\\')
            *end++ = *escaped;
    *end = '\0';

    const struct sheet_metric *metric = sheet_find(sheet, name);
    if (metric && metric != scope->self &&
        (!strcmp(name, json_text(metric->origin, "MetricName")) || !find_event(scope, name)))
        return sheet_reference(sheet, metric);
    if (*name == '#')
        return literal(scope, name + 1);
    if (strcmp(name, "NaN") == 0)
        return term_verbatim(&sheet->terms, "none");
    if (strcmp(name, "duration_time") == 0)
        return sheet_seconds(sheet);
    return event_term(scope, name);
}

/* ---- Functions ---- */

/* A constant that is 0, but for the cores that a file of its own matches. */
static term revision_test(struct scope *scope, struct term_node argument)
{
    struct revisions *revisions = scope->revisions;
    struct sheet *sheet = scope->sheet;
    size_t at = 0;

    if (argument.kind != TERM_NUMBER || argument.value > UINT32_MAX || !scope->model->is_arm)
        return term_fail(&sheet->terms, "strcmp_cpuid_str is known only for an Arm core's MIDR");

    uint64_t midr = (uint64_t)argument.value;
    while (at < revisions->count && revisions->midrs[at] != midr)
        at++;
    if (at == REVISION_LIMIT)
        return term_fail(&sheet->terms, "its file tests more than %d MIDRs", REVISION_LIMIT);
    revisions->midrs[at] = midr;
    revisions->count += at == revisions->count;
    return sheet_constant(sheet, arena_printf(&sheet->arena, REVISION_CONSTANT, midr), "0", false);
}

static term count_boxes(struct sheet *sheet, struct term_node event)
{
    if (event.kind == TERM_DIVIDE)
        event = term_node(&sheet->terms, event.operands[0]);
    if (event.kind != TERM_NAME)
        return term_fail(&sheet->terms, "source_count needs an event");
    return term_verbatim(&sheet->terms, "count(`%s`[*])", event.text);
}

static term translate_call(void *context, const char *function, term arguments)
{
    struct scope *scope = context;
    struct terms *terms = &scope->sheet->terms;
    struct term_node node = term_node(terms, arguments);
    bool has_two = node.kind == TERM_LIST && term_node(terms, node.operands[0]).kind != TERM_LIST;

    if (strcmp(function, "d_ratio") == 0)
        return has_two ? term_call(terms, "ratio", arguments)
                       : term_fail(terms, "d_ratio needs two arguments");
    if (strcmp(function, "has_event") == 0)
        return node.kind != TERM_LIST ? term_call(terms, "has", arguments)
                                      : term_fail(terms, "has_event needs one event");
    if (strcmp(function, "source_count") == 0)
        return count_boxes(scope->sheet, node);
    return strcmp(function, "strcmp_cpuid_str") == 0 ? revision_test(scope, node) : 0;
}

struct dialect perf_dialect(struct scope *scope)
{
    return (struct dialect){
        .context = scope, .measure = measure, .name = translate_name, .call = translate_call};
}
