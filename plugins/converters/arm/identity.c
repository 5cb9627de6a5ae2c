/* Which cores a document is for. */
#include "plugins/converters/arm/arm.h"

#include "lib/support/name.h"
#include "lib/support/number.h"

#include <string.h>

enum { PART_LIMIT = 0xfffff, NEOVERSE_N2 = 0x41d49, N2_ERRATUM_FIXED = 0x03, ALIAS_LIMIT = 32 };

bool arm_number(const json_t *value, uint64_t limit, uint32_t *number)
{
    uint64_t parsed = (uint64_t)json_integer_value(value);

    if (!json_is_integer(value) && !number_parse_u64(or_empty(json_string_value(value)), &parsed))
        return false;
    *number = (uint32_t)parsed;
    return parsed <= limit;
}

static int read_field(const struct document *document, const json_t *product, const char *key,
                      uint64_t limit, uint32_t *number, struct pmux_error *error)
{
    if (arm_number(json_object_get(product, key), limit, number))
        return 0;
    return fail(error, -EINVAL, "%s: %s must be a number up to %#x", document->path, key,
                (unsigned)limit);
}

static int read_product(struct document *document, struct pmux_error *error)
{
    static const struct {
        const char *key;
        uint32_t limit;
    } fields[] = {
        {"implementer", 0xff}, {"part_num", 0xfff}, {"major_revision", 15}, {"minor_revision", 15}};
    const json_t *product = json_object_get(document->root, "product_configuration");
    uint32_t values[COUNT_OF(fields)];

    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        int rc = read_field(document, product, fields[i].key, fields[i].limit, &values[i], error);

        if (rc < 0)
            return rc;
    }
    document->model = json_text(product, "product_name");
    document->part = values[0] << 12 | values[1];
    document->revision = values[2] << 4 | values[3];
    return 0;
}

int identity_read(struct document *document, struct pmux_error *error)
{
    if (document->is_telemetry)
        return read_product(document, error);
    document->model = json_text(document->root, "cpu");
    if (strncasecmp(or_empty(document->model), "common", strlen("common")) == 0)
        return 0;
    return read_field(document, document->root, "cpuid", PART_LIMIT, &document->part, error);
}

struct range {
    uint32_t first, last;
};

/* A document serves from its own revision up to that of the next. The oldest also serves older
 * cores. The N2's formulas changed with r0p3, and are false on the other side of it. */
static struct range revisions_served(const struct document *document, const document_array *all)
{
    struct range range = {0, REVISION_COUNT - 1};

    if (document->is_telemetry && document->part == NEOVERSE_N2) {
        if (document->revision < N2_ERRATUM_FIXED)
            range.last = N2_ERRATUM_FIXED - 1;
        else
            range.first = N2_ERRATUM_FIXED;
    }
    FOR_EACH (other, *all) {
        if (other->part != document->part || other->is_telemetry != document->is_telemetry)
            continue;
        if (other->revision < document->revision && other->revision >= range.first)
            range.first = document->revision;
        if (other->revision > document->revision && other->revision <= range.last)
            range.last = other->revision - 1;
    }
    return range;
}

static const char *digit_class(struct arena *arena, uint32_t first, uint32_t last)
{
    if (first == 0 && last == 15)
        return ".";
    if (first == last)
        return arena_printf(arena, "%x", first);
    return arena_printf(arena, "[%.*s]", (int)(last - first + 1), &"0123456789abcdef"[first]);
}

/* Writes at most three patterns, and returns their number. */
static size_t add_patterns(struct arena *arena, const char **patterns, uint32_t part,
                           struct range range)
{
    size_t count = 0;

    for (uint32_t first = range.first, last; first <= range.last; first = last + 1) {
        bool spans_variants = first % 16 == 0 && range.last - first >= 15;

        last = spans_variants ? (range.last + 1) / 16 * 16 - 1 : first | 15;
        last = last < range.last ? last : range.last;
        patterns[count++] =
            arena_printf(arena, "0x%02x%sf%03x%s", part >> 12,
                         or_empty(digit_class(arena, first / 16, last / 16)), part & 0xfff,
                         or_empty(digit_class(arena, first % 16, last % 16)));
    }
    return count;
}

/* A key of the mapping is a whole MIDR, or implementer and part. */
static uint32_t part_of_key(const char *key)
{
    uint64_t value;

    if (!number_parse_u64(key, &value) || value > UINT32_MAX)
        return EVERY_CORE;
    return (uint32_t)(value > PART_LIMIT ? (value >> 24) << 12 | (value >> 4 & 0xfff) : value);
}

/* The document's own part, and those that the mapping sends to the same specification. */
static size_t find_parts(uint32_t parts[ALIAS_LIMIT], const struct document *document,
                         const document_array *all, json_t *mapping)
{
    const char *key, *name = NULL;
    size_t count = 0;
    json_t *entry;

    parts[count++] = document->part;
    json_object_foreach (mapping, key, entry)
        if (!name && part_of_key(key) == document->part)
            name = json_text(entry, "name");
    json_object_foreach (mapping, key, entry) {
        uint32_t part = part_of_key(key);
        bool is_new =
            name && part != EVERY_CORE && !strcmp(name, or_empty(json_text(entry, "name")));

        for (size_t i = 0; i < count && is_new; i++)
            is_new = parts[i] != part;
        FOR_EACH (other, *all)
            is_new &= !other->is_telemetry || other->part != part;
        if (is_new && count < ALIAS_LIMIT)
            parts[count++] = part;
    }
    return count;
}

const char *const *identity_patterns(struct arena *arena, const struct document *document,
                                     const document_array *all, json_t *mapping)
{
    /* Apple's cores (implementer 0x61) do not have the architecture's events. */
    static const char *const every_core[] = {"0x[^6].*", "0x6[^1].*", NULL};
    struct range range = revisions_served(document, all);
    uint32_t parts[ALIAS_LIMIT];
    size_t part_count, count = 0;
    const char **patterns;

    if (document->part == EVERY_CORE)
        return every_core;
    part_count = find_parts(parts, document, all, document->is_telemetry ? mapping : NULL);
    patterns = ARENA_NEW(arena, const char *, 3 * part_count + 1);
    for (size_t i = 0; patterns && i < part_count; i++)
        count += add_patterns(arena, patterns + count, parts[i], range);
    return patterns;
}
