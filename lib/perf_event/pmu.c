#include "lib/perf_event/pmu.h"

#include "lib/support/cpulist.h"
#include "lib/support/name.h"
#include "lib/support/number.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WORD_COUNT = 3, FILE_LIMIT = 4096 };

static const char *const word_names[WORD_COUNT] = {"config", "config1", "config2"};

static __u64 *word_of(struct perf_event_attr *attr, unsigned word)
{
    return word == 0 ? &attr->config : word == 1 ? &attr->config1 : &attr->config2;
}

/* Reads the PMU's file FOLDER + NAME + SUFFIX. */
static int read_part(const struct perf_pmu *pmu, const char *folder, const char *name,
                     const char *suffix, char text[FILE_LIMIT])
{
    char path[PATH_MAX];

    snprintf(path, sizeof path, PERF_PMU_FOLDER "/%s/%s%s%s", pmu->name, folder, name, suffix);
    return pmu->host->read_file(pmu->host, path, text, FILE_LIMIT);
}

/* "config:0-7,32-35". A field of a word that this build's attr lacks is left out. */
static bool parse_field(struct perf_field *field, const char *text)
{
    const char *colon = strchr(text, ':');
    size_t length = colon ? (size_t)(colon - text) : 0;
    struct cpulist bits;

    if (!colon || !cpulist_parse(&bits, colon + 1) || cpulist_next(&bits, 63) >= 0)
        return false;
    field->mask = bits.bits[0];
    for (field->word = 0; field->word < WORD_COUNT; field->word++)
        if (strlen(word_names[field->word]) == length &&
            !strncmp(word_names[field->word], text, length))
            return field->mask != 0;
    return false;
}

static int visit_field(void *context, const char *name)
{
    struct perf_pmu *pmu = context;
    struct perf_field field;
    char text[FILE_LIMIT];

    if (read_part(pmu, "format/", name, "", text) < 0 || !parse_field(&field, text))
        return 0;
    field.name = arena_strdup(&pmu->arena, name);
    return field.name && ARRAY_PUSH(pmu->fields, field) ? 0 : -ENOMEM;
}

/* Only the name: the files are read when the alias is first used. */
static int visit_alias(void *context, const char *name)
{
    static const char *const suffixes[] = {".scale", ".unit", ".snapshot", ".per-pkg"};
    struct perf_pmu *pmu = context;
    const char *dot = strrchr(name, '.');
    struct perf_alias alias = {0};

    for (size_t i = 0; dot && i < COUNT_OF(suffixes); i++)
        if (!strcmp(dot, suffixes[i]))
            return 0;
    alias.name = arena_strdup(&pmu->arena, name);
    return alias.name && ARRAY_PUSH(pmu->aliases, alias) ? 0 : -ENOMEM;
}

static void read_folder(struct perf_pmu *pmu, const char *folder, pmux_name_visitor *visit,
                        bool *is_done)
{
    char path[PATH_MAX];

    if (*is_done)
        return;
    *is_done = true;
    snprintf(path, sizeof path, PERF_PMU_FOLDER "/%s/%s", pmu->name, folder);
    pmu->host->list_directory(pmu->host, path, visit, pmu);
}

/* A scale that exists but cannot be read would give a false number, so the alias is refused. */
static const struct perf_alias *complete_alias(struct perf_pmu *pmu, struct perf_alias *alias)
{
    char text[FILE_LIMIT];
    int length;

    if (alias->terms)
        return alias;
    length = read_part(pmu, "events/", alias->name, ".scale", text);
    if (length != -ENOENT && (length < 0 || !number_parse(text, &alias->scale)))
        return NULL;
    if (read_part(pmu, "events/", alias->name, ".unit", text) > 0)
        alias->unit = arena_strdup(&pmu->arena, text);
    alias->is_snapshot =
        read_part(pmu, "events/", alias->name, ".snapshot", text) > 0 && text[0] == '1';
    if (read_part(pmu, "events/", alias->name, "", text) >= 0)
        alias->terms = arena_strdup(&pmu->arena, text);
    return alias->terms ? alias : NULL;
}

int perf_pmu_list(const struct pmux_host *host, pmux_name_visitor *visit, void *context)
{
    int result = host->list_directory(host, PERF_PMU_FOLDER, visit, context);

    return result == -ENOENT || result == -EACCES ? 0 : result;
}

static struct perf_pmu *new_pmu(const char *name)
{
    struct perf_pmu *pmu = calloc(1, sizeof *pmu);

    if (pmu && !(pmu->name = arena_strdup(&pmu->arena, name))) {
        free(pmu);
        return NULL;
    }
    return pmu;
}

static bool lacks_online_cpu(const struct perf_pmu *pmu)
{
    struct cpulist own, online;
    char text[FILE_LIMIT];

    if (pmu->host->read_file(pmu->host, "/sys/devices/system/cpu/online", text, sizeof text) < 0 ||
        !cpulist_parse(&online, text) || !cpulist_parse(&own, pmu->cpus))
        return false;
    for (size_t i = 0; i < COUNT_OF(own.bits); i++)
        if (online.bits[i] & ~own.bits[i])
            return true;
    return false;
}

int perf_pmu_load(const struct pmux_host *host, const char *name, struct perf_pmu **out,
                  struct pmux_error *error)
{
    struct perf_pmu *pmu = new_pmu(name);
    char text[FILE_LIMIT];
    uint64_t type;

    if (!pmu)
        return fail_memory(error);
    pmu->host = host;
    if (read_part(pmu, "", "type", "", text) < 0 || !number_parse_u64(text, &type)) {
        perf_pmu_free(pmu);
        return fail(error, -ENOENT, "this machine has no PMU named %s", name);
    }
    pmu->type = (uint32_t)type;
    pmu->is_present = true;
    pmu->is_core = read_part(pmu, "", "cpus", "", text) >= 0;
    if (pmu->is_core && !text[0]) {
        perf_pmu_free(pmu);
        return fail(error, -ENOENT, "the CPUs of the PMU %s are offline", name);
    }
    pmu->is_uncore = !pmu->is_core && read_part(pmu, "", "cpumask", "", text) >= 0;
    if ((pmu->is_core || pmu->is_uncore) && !(pmu->cpus = arena_strdup(&pmu->arena, text))) {
        perf_pmu_free(pmu);
        return fail_memory(error);
    }
    pmu->is_partial = pmu->is_core && lacks_online_cpu(pmu);
    pmu->is_core |= !strcmp(name, "cpu");
    *out = pmu;
    return 0;
}

/* Adds each NAME=FORMAT as a field, or each NAME:TERMS as an alias. */
static int add_entries(struct perf_pmu *pmu, const char *text, char separator,
                       struct pmux_error *error)
{
    char *copy = arena_strdup(&pmu->arena, or_empty(text)), *rest, *entry;

    if (!copy)
        return fail_memory(error);
    for (; (entry = strtok_r(copy, " \t\r\n", &rest)); copy = NULL) {
        char *value = strchr(entry, separator);
        struct perf_field field = {.name = entry};

        if (!value || (separator == '=' && !parse_field(&field, value + 1)))
            return fail(error, -EINVAL, "PMU %s: cannot read \"%s\"", pmu->name, entry);
        *value++ = '\0';
        if (separator == '='
                ? !ARRAY_PUSH(pmu->fields, field)
                : !ARRAY_PUSH(pmu->aliases, (struct perf_alias){.name = entry, .terms = value}))
            return fail_memory(error);
    }
    return 0;
}

int perf_pmu_from_text(const char *name, const char *format, const char *events,
                       struct perf_pmu **out, struct pmux_error *error)
{
    struct perf_pmu *pmu = new_pmu(name);
    int result;

    if (!pmu)
        return fail_memory(error);
    pmu->type = PERF_TYPE_RAW;
    pmu->is_core = pmu->has_fields = pmu->has_aliases = true;
    result = add_entries(pmu, format, '=', error);
    if (!result)
        result = add_entries(pmu, events, ':', error);
    if (result < 0)
        perf_pmu_free(pmu);
    else
        *out = pmu;
    return result;
}

void perf_pmu_free(struct perf_pmu *pmu)
{
    if (!pmu)
        return;
    free(pmu->fields.items);
    free(pmu->aliases.items);
    arena_free(&pmu->arena);
    free(pmu);
}

bool perf_pmu_capability(const struct perf_pmu *pmu, const char *name, uint64_t *value)
{
    char text[FILE_LIMIT];

    return pmu->is_present && read_part(pmu, "caps/", name, "", text) > 0 &&
           number_parse_u64(text, value);
}

const struct perf_field *perf_pmu_field(struct perf_pmu *pmu, const char *name)
{
    static const struct perf_field words[] = {
        {"config", 0, UINT64_MAX}, {"config1", 1, UINT64_MAX}, {"config2", 2, UINT64_MAX}};

    read_folder(pmu, "format", visit_field, &pmu->has_fields);
    FOR_EACH (field, pmu->fields)
        if (name_equal(field->name, name))
            return field;
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (name_equal(words[i].name, name))
            return &words[i];
    return NULL;
}

const struct perf_alias *perf_pmu_alias(struct perf_pmu *pmu, const char *name)
{
    read_folder(pmu, "events", visit_alias, &pmu->has_aliases);
    FOR_EACH (alias, pmu->aliases)
        if (name_equal(alias->name, name))
            return complete_alias(pmu, alias);
    return NULL;
}

const struct perf_alias *perf_pmu_alias_at(struct perf_pmu *pmu, size_t index)
{
    read_folder(pmu, "events", visit_alias, &pmu->has_aliases);
    while (index < pmu->aliases.count && !complete_alias(pmu, &pmu->aliases.items[index]))
        pmu->aliases.items[index] = pmu->aliases.items[--pmu->aliases.count];
    return index < pmu->aliases.count ? &pmu->aliases.items[index] : NULL;
}

uint64_t perf_pmu_get(struct perf_pmu *pmu, const struct perf_event_attr *attr, const char *name)
{
    const struct perf_field *field = perf_pmu_field(pmu, name);
    const uint64_t words[WORD_COUNT] = {attr->config, attr->config1, attr->config2};
    uint64_t value = 0, bit = 1;

    for (uint64_t mask = field ? field->mask : 0; mask; mask &= mask - 1, bit <<= 1)
        if (words[field->word] & mask & -mask)
            value |= bit;
    return value;
}

static int fail_unknown_field(struct perf_pmu *pmu, const char *name, struct pmux_error *error)
{
    fail(error, 0, "%s has no term \"%s\"; it has config", pmu->name, name);
    FOR_EACH (field, pmu->fields)
        fail(error, 0, "%s, %s", error->message, field->name);
    return -EINVAL;
}

int perf_pmu_set(struct perf_pmu *pmu, struct perf_event_attr *attr, const char *name,
                 uint64_t value, struct pmux_error *error)
{
    const struct perf_field *field = perf_pmu_field(pmu, name);
    uint64_t bits = 0, rest = value;
    __u64 *word;

    if (!field)
        return value ? fail_unknown_field(pmu, name, error) : 0;
    for (uint64_t mask = field->mask; mask; mask &= mask - 1, rest >>= 1)
        if (rest & 1)
            bits |= mask & -mask;
    if (rest)
        return fail(error, -EINVAL, "%s=%#llx does not fit in the %d bits that %s has for it", name,
                    (unsigned long long)value, __builtin_popcountll(field->mask), pmu->name);
    word = word_of(attr, field->word);
    *word = (*word & ~field->mask) | bits;
    return 0;
}

static char *trim(char *text)
{
    size_t length = strlen(text);

    while (length && isspace((unsigned char)text[length - 1]))
        text[--length] = '\0';
    return text + strspn(text, " \t");
}

static int apply_term(struct perf_pmu *pmu, struct perf_event_attr *attr, char *term,
                      struct pmux_error *error)
{
    char *text = strchr(term, '=');
    uint64_t value = 1;

    if (text) {
        *text++ = '\0';
        if (!number_parse_u64(trim(text), &value))
            return fail(error, -EINVAL, "the value of %s, \"%s\", is not a number", term, text);
    }
    term = trim(term);
    if (name_equal(term, "period")) {
        attr->sample_period = value;
        return 0;
    }
    return perf_pmu_set(pmu, attr, term, value, error);
}

int perf_pmu_apply(struct perf_pmu *pmu, struct perf_event_attr *attr, const char *terms,
                   struct pmux_error *error)
{
    char copy[NAME_LIMIT + 1], *rest;
    int result = 0;

    if (snprintf(copy, sizeof copy, "%s", terms) > NAME_LIMIT)
        return fail(error, -EINVAL, "an event's terms are longer than %d bytes", NAME_LIMIT);
    for (char *term = strtok_r(copy, ",", &rest); term && !result;
         term = strtok_r(NULL, ",", &rest))
        result = apply_term(pmu, attr, term, error);
    return result;
}

void perf_encoding_print(struct buffer *out, const struct perf_event_attr *attr)
{
    buffer_printf(out, "config=0x%llx", (unsigned long long)attr->config);
    if (attr->config1)
        buffer_printf(out, ",config1=0x%llx", (unsigned long long)attr->config1);
    if (attr->config2)
        buffer_printf(out, ",config2=0x%llx", (unsigned long long)attr->config2);
}
