#include "backends/x86/terms.h"

#include "lib/support/cpulist.h"
#include "lib/support/name.h"
#include "lib/support/number.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

uint64_t terms_get(const struct terms *terms, const char *name)
{
    for (size_t i = 0; i < terms->count; i++)
        if (strcmp(terms->items[i].name, name) == 0)
            return terms->items[i].value;
    return 0;
}

int terms_set(struct terms *terms, const char *name, uint64_t value, struct pmux_error *error)
{
    struct term term = {.value = value};
    size_t at = 0;

    if (!*name || strlen(name) >= sizeof term.name)
        return fail(error, -EINVAL, "'%s' is not the name of a term", name);
    for (size_t i = 0; name[i]; i++)
        term.name[i] = (char)tolower((unsigned char)name[i]);
    while (at < terms->count && strcmp(terms->items[at].name, term.name) != 0)
        at++;
    if (at == TERM_LIMIT)
        return fail(error, -EINVAL, "an event can have at most %d terms", TERM_LIMIT);
    terms->items[at] = term;
    terms->count += at == terms->count;
    return 0;
}

/* Copies the text up to the next separator, without blanks, and steps past it. */
static bool next_piece(const char **text, char separator, char piece[NAME_LIMIT + 1])
{
    size_t length = 0;

    while (**text == separator)
        ++*text;
    for (; **text && **text != separator; ++*text)
        if (**text != ' ' && length < NAME_LIMIT)
            piece[length++] = **text;
    piece[length] = '\0';
    return length || **text;
}

int terms_parse(struct terms *terms, const char *text, struct pmux_error *error)
{
    char piece[NAME_LIMIT + 1];
    int rc = 0;

    while (rc == 0 && next_piece(&text, ',', piece)) {
        char *equals = strchr(piece, '=');
        uint64_t value = 1;

        if (equals)
            *equals = '\0';
        if (strcmp(piece, "name") == 0 || strcmp(piece, "period") == 0)
            continue;
        if (equals && !number_parse_u64(equals + 1, &value))
            return fail(error, -EINVAL, "%s needs a whole number, not '%s'", piece, equals + 1);
        rc = terms_set(terms, piece, value, error);
    }
    return rc;
}

static bool has_number(const char *suffix, const char *prefix, uint64_t *value)
{
    size_t length = strlen(prefix);

    return strncasecmp(suffix, prefix, length) == 0 && number_parse_u64(suffix + length, value);
}

static int add_modifiers(struct terms *terms, const char *letters)
{
    size_t length = strlen(terms->modifiers);

    snprintf(terms->modifiers + length, sizeof terms->modifiers - length, "%s", letters);
    return 0;
}

/* The two filter registers of a box are the halves of config1. */
static int set_filter(struct terms *terms, unsigned shift, uint64_t value, struct pmux_error *error)
{
    uint64_t other = terms_get(terms, "config1") & ~((uint64_t)UINT32_MAX << shift);

    if (value > UINT32_MAX)
        return fail(error, -EINVAL, "a filter has 32 bits, and %#" PRIx64 " has more", value);
    return terms_set(terms, "config1", other | value << shift, error);
}

static int parse_suffix(struct terms *terms, const char *suffix, bool is_uncore,
                        struct pmux_error *error)
{
    static const struct pmux_pair fields[] = {
        {"e", "edge"},
        {"i", "inv"},
        {"u", "umask"},
        {"eq", "eq"},
        {"ocr_msr_val=", "offcore_rsp"},
        {"opc=", "filter_opc"},
    };
    uint64_t value;
    int rc;

    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (has_number(suffix, fields[i].key, &value))
            return terms_set(terms, fields[i].value, value, error);
    if (has_number(suffix, "c", &value))
        return terms_set(terms, is_uncore ? "thresh" : "cmask", value, error);
    if (has_number(suffix, "filter0=", &value))
        return set_filter(terms, 0, value, error);
    if (has_number(suffix, "filter1=", &value))
        return set_filter(terms, 32, value, error);
    if (has_number(suffix, "tid=", &value))
        return (rc = terms_set(terms, "filter_tid", value, error)) < 0
                   ? rc
                   : terms_set(terms, "tid_en", 1, error);
    if (name_equal(suffix, "SUP") || name_equal(suffix, "USER"))
        return add_modifiers(terms, name_equal(suffix, "SUP") ? "k" : "u");
    if (is_uncore && name_equal(suffix, "one_unit")) {
        terms->one_unit = true;
        return 0;
    }
    if (name_equal(suffix, "perf_metrics") || name_equal(suffix, "percore"))
        return 0;
    if (!suffix[strspn(suffix, "ukhGHIpPDeSWb")])
        return add_modifiers(terms, suffix);
    return fail(error, -EINVAL, "unknown suffix ':%s'", suffix);
}

int terms_parse_suffixes(struct terms *terms, const char *text, bool is_uncore,
                         struct pmux_error *error)
{
    char piece[NAME_LIMIT + 1];
    int rc = 0;

    while (rc == 0 && next_piece(&text, ':', piece))
        rc = parse_suffix(terms, piece, is_uncore, error);
    return rc;
}

int terms_apply(const struct terms *terms, struct perf_pmu *pmu, struct perf_event_attr *attr,
                struct pmux_error *error)
{
    int rc = 0;

    /* A whole word comes first, since it would erase the fields within it. */
    for (int is_word = 1; is_word >= 0; is_word--)
        for (const struct term *term = terms->items; term < terms->items + terms->count; term++)
            if (rc == 0 && term->value && (strncmp(term->name, "config", 6) == 0) == is_word)
                rc = perf_pmu_set(pmu, attr, term->name, term->value, error);
    return rc;
}

static const struct {
    const char *name;
    bool is_decimal;
} print_order[] = {
    {"event", false}, {"umask", false},    {"any", true},  {"offcore_rsp", false},
    {"ldlat", false}, {"frontend", false}, {"edge", true}, {"inv", true},
    {"cmask", true},  {"thresh", true},    {"eq", true},
};

static size_t rank_of(const struct term *term)
{
    size_t rank = 0;

    while (rank < COUNT_OF(print_order) && strcmp(print_order[rank].name, term->name) != 0)
        rank++;
    return rank;
}

static int compare_terms(const void *left, const void *right)
{
    const struct term *a = left, *b = right;

    return rank_of(a) != rank_of(b) ? (int)rank_of(a) - (int)rank_of(b) : strcmp(a->name, b->name);
}

void terms_print(struct buffer *out, const char *pmu, const struct terms *terms)
{
    struct term sorted[TERM_LIMIT];
    size_t count = 0;

    for (size_t i = 0; i < terms->count; i++)
        if (terms->items[i].value && rank_of(&terms->items[i]) > 1)
            sorted[count++] = terms->items[i];
    qsort(sorted, count, sizeof *sorted, compare_terms);
    buffer_printf(out, "%s/event=0x%" PRIx64, pmu, terms_get(terms, "event"));
    /* Some uncore PMUs have no such field. */
    if (terms_get(terms, "umask") || strncmp(pmu, "cpu", 3) == 0)
        buffer_printf(out, ",umask=0x%" PRIx64, terms_get(terms, "umask"));
    for (size_t i = 0; i < count; i++) {
        size_t rank = rank_of(&sorted[i]);
        bool is_decimal = rank < COUNT_OF(print_order) && print_order[rank].is_decimal;

        buffer_printf(out, is_decimal ? ",%s=%" PRIu64 : ",%s=0x%" PRIx64, sorted[i].name,
                      sorted[i].value);
    }
    buffer_putc(out, '/');
}

const char *event_attribute(const struct pmux_event *event, const char *key)
{
    for (uint32_t i = 0; event && i < event->attribute_count; i++)
        if (name_equal(event->attributes[i].key, key))
            return event->attributes[i].value;
    return NULL;
}

const char *event_description(struct arena *arena, const struct pmux_event *event)
{
    const char *errata = event_attribute(event, "errata");
    bool is_precise = strtol(or_empty(event_attribute(event, "precise")), NULL, 10) > 0;

    if (!errata && !is_precise)
        return event->description;
    return arena_printf(arena, "%s%s%s%s%s", or_empty(event->description),
                        is_precise ? " (precise)" : "", errata ? " (errata: " : "",
                        or_empty(errata), errata ? ")" : "");
}

uint64_t event_counters(const struct pmux_event *event, const char *key)
{
    const char *text = event_attribute(event, key);
    struct cpulist list;

    return text && cpulist_parse(&list, text) ? list.bits[0] & UINT32_MAX : 0;
}
