#include "lib/convert/sheet.h"

#include "lib/convert/advice.h"
#include "lib/formats/lines.h"
#include "lib/support/name.h"
#include "lib/support/number.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LEVEL_LIMIT = 32, SLOT_CATEGORIES = 4 };

static const char *const first_level[] = {"Frontend_Bound", "Bad_Speculation", "Backend_Bound",
                                          "Retiring", "SMT_Contention"};

struct sheet_metric *sheet_add(struct sheet *sheet, const char *name)
{
    char folded[NAME_LIMIT + 1];

    if (sheet_find(sheet, name))
        return NULL;
    sheet->overflowed |= sheet->metrics.count == SHEET_METRIC_LIMIT || strlen(name) > NAME_LIMIT;
    if (sheet->overflowed)
        return NULL;

    struct sheet_metric *metric = ARENA_NEW(&sheet->arena, struct sheet_metric, 1);
    name = arena_strdup(&sheet->arena, name);
    if (sheet->arena.failed || !ARRAY_RESERVE(sheet->metrics, sheet->metrics.count + 1) ||
        map_add(&sheet->names, folded, name_fold(folded, name)) < 0) {
        sheet->arena.failed = true;
        return NULL;
    }
    *metric = (struct sheet_metric){.text.name = name, .scale = 1};
    return sheet->metrics.items[sheet->metrics.count++] = metric;
}

struct sheet_metric *sheet_find(const struct sheet *sheet, const char *name)
{
    char folded[NAME_LIMIT + 1];
    int index = map_find(&sheet->names, folded, name_fold(folded, or_empty(name)));

    return index < 0 ? NULL : sheet->metrics.items[index];
}

static bool has_word(const struct words *words, const char *word)
{
    FOR_EACH (known, *words)
        if (name_equal(*known, word))
            return true;
    return false;
}

void sheet_words(struct sheet *sheet, struct words *words, const char *text, const char *separators)
{
    char *rest = arena_strdup(&sheet->arena, text), *word;

    while ((word = strsep(&rest, separators))) {
        word = trim(word);
        if (!*word || strcmp(word, "#NA") == 0 || has_word(words, word))
            continue;
        sheet->overflowed |= words->count == SHEET_LIST_LIMIT || strlen(word) > NAME_LIMIT;
        sheet->arena.failed |= !ARRAY_RESERVE(*words, words->count + 2);
        if (sheet->overflowed || sheet->arena.failed)
            return;
        words->items[words->count++] = word;
        words->items[words->count] = NULL;
    }
}

void sheet_formula(struct sheet *sheet, struct sheet_metric *metric, const struct dialect *dialect,
                   const char *text)
{
    metric->formula = term_parse(&sheet->terms, dialect, text);
    if (!metric->formula)
        metric->text.unavailable = arena_printf(
            &sheet->arena, "the vendor's formula cannot be used: %s", sheet->terms.problem);
}

void sheet_threshold(struct sheet *sheet, struct sheet_metric *metric,
                     const struct dialect *dialect, const char *text)
{
    if (!text || !*text || (metric->threshold = term_parse(&sheet->terms, dialect, text)))
        return;
    metric->text.description =
        arena_printf(&sheet->arena, "%s (The vendor's threshold cannot be used: %s.)",
                     or_empty(metric->text.description), sheet->terms.problem);
}

term sheet_reference(struct sheet *sheet, const struct sheet_metric *metric)
{
    return term_over(&sheet->terms, term_name(&sheet->terms, metric->text.name), metric->scale);
}

term sheet_constant(struct sheet *sheet, const char *name, const char *value, bool estimated)
{
    size_t known = sheet->constants.entries.count;
    term result = term_name(&sheet->terms, name);

    sheet->arena.failed |= result && map_add_text(&sheet->constants, name) < 0;
    if (sheet->constants.entries.count == known)
        return result;
    if (value)
        emit_constant(&sheet->file, name, value, estimated, NULL);
    else
        emit_open_constant(&sheet->file, name);
    return result;
}

term sheet_seconds(struct sheet *sheet)
{
    return sheet_constant(sheet, "DURATIONTIMEINSECONDS", "duration_time / 1e9", false);
}

/* Ticks over elapsed time are the frequency only if one CPU was counted all that time. */
term sheet_tsc_frequency(struct sheet *sheet)
{
    sheet_constant(sheet, "tsc_hz", NULL, false);
    return sheet_constant(sheet, "SYSTEM_TSC_FREQ",
                          "tsc_hz if has(tsc_hz) or not has(TSC) else "
                          "estimate(TSC * 1e9 / duration_time)",
                          false);
}

term sheet_retire_latency(struct sheet *sheet, const char *event, double mean)
{
    char name[NAME_LIMIT + 32], value[NUMBER_SIZE + 1] = "";

    snprintf(name, sizeof name, "%s:retire_latency", event);
    if (mean >= 0 && isfinite(mean))
        number_print(value, mean);
    return sheet_constant(sheet, name, *value ? value : NULL, true);
}

/* ---- The tree ---- */

static const char *first_level_name(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(first_level); i++)
        if (name_equal(first_level[i], name + (strncmp(name, "tma_", 4) == 0 ? 4 : 0)))
            return first_level[i];
    return NULL;
}

static unsigned find_level(const struct sheet *sheet, const struct sheet_metric *metric)
{
    for (unsigned level = 1; metric && level <= LEVEL_LIMIT; level++) {
        if (metric->level == 1)
            return level;
        metric = sheet_find(sheet, metric->text.parent);
    }
    return 0;
}

static void find_roots(struct sheet *sheet)
{
    size_t categories = 0, roots = 0;

    for (size_t i = 0; i < COUNT_OF(first_level); i++)
        FOR_EACH (item, sheet->metrics) {
            struct sheet_metric *metric = *item;

            if (metric->text.parent || first_level_name(metric->text.name) != first_level[i])
                continue;
            if (!name_equal(metric->text.name, first_level[i]))
                sheet_words(sheet, &metric->aliases, metric->text.name, "");
            metric->text.name = first_level[i];
            metric->text.tree = "topdown";
            metric->level = 1;
            categories += i < SLOT_CATEGORIES;
            roots++;
            break;
        }
    if (roots)
        emit_tree(&sheet->file, "topdown", "Top-down", categories == SLOT_CATEGORIES);
}

/* Rounding in the PMU can put a node just outside 0 to 100. A node that multiplies a count by a
 * guessed cost is known to overshoot, and is still the one to look at. */
static void set_range(struct sheet_metric *metric)
{
    const char *domain = metric->text.domain;

    metric->text.minimum = "-1";
    if (metric->level <= 2 || (domain && (!strcmp(domain, "Slots") || !strcmp(domain, "Stalls"))))
        metric->text.maximum = "101";
}

void sheet_plant_tree(struct sheet *sheet)
{
    find_roots(sheet);
    FOR_EACH (item, sheet->metrics) {
        struct sheet_metric *metric = *item;
        const struct sheet_metric *parent = sheet_find(sheet, metric->text.parent);

        metric->level = find_level(sheet, metric);
        if (!metric->level || !parent)
            metric->text.parent = NULL;
        if (!metric->level)
            continue;
        if (!metric->text.unit && metric->scale == 1)
            metric->scale = 100;
        metric->text.unit = "%";
        set_range(metric);
    }
}

static void find_siblings(struct sheet *sheet, const struct sheet_metric *metric,
                          struct words *siblings)
{
    FOR_EACH (issue, metric->issues)
        FOR_EACH (other, sheet->metrics)
            if (*other != metric && (*other)->level && has_word(&(*other)->issues, *issue))
                sheet_words(sheet, siblings, (*other)->text.name, "");
}

/* ---- Writing ---- */

struct factoring {
    ARRAY_OF(term) references; /* by the term of a metric's formula */
    term whole;
};

/* Only strictly smaller parts are replaced, so no cycle can form. */
static term substitute(void *context, term part)
{
    const struct factoring *factoring = context;
    bool known = part < factoring->references.count && factoring->references.items[part];

    return known && part != factoring->whole ? factoring->references.items[part] : part;
}

static void find_factors(struct sheet *sheet, struct factoring *factoring)
{
    if (!ARRAY_EXTEND(factoring->references, sheet->terms.nodes.count + 1)) {
        sheet->arena.failed = true;
        return;
    }
    FOR_EACH (item, sheet->metrics) {
        term *reference = &factoring->references.items[(*item)->formula];
        struct term_node node = term_node(&sheet->terms, (*item)->formula);

        /* What is as short as a name, such as "X / 100", is not worth one. */
        if (node.depth > 0 && (node.depth > 1 || (*item)->scale == 1) &&
            term_node(&sheet->terms, node.operands[1]).kind != TERM_NUMBER &&
            (!*reference || (*item)->level))
            *reference = sheet_reference(sheet, *item);
    }
}

static const char *text_of(struct sheet *sheet, term id, struct factoring *factoring)
{
    struct buffer out = {0};

    if (!id)
        return NULL;
    term_print(&sheet->terms, id, factoring ? substitute : NULL, factoring, &out);

    const char *text = arena_strdup(&sheet->arena, buffer_text(&out));
    sheet->arena.failed |= out.failed;
    buffer_free(&out);
    return text;
}

static void write_metric(struct sheet *sheet, const struct sheet_metric *metric,
                         struct factoring *factoring)
{
    const struct sheet_metric *parent = sheet_find(sheet, metric->text.parent);
    struct emit_metric text = metric->text;
    struct words siblings = {0};
    term scaled = metric->formula;

    if (metric->scale != 1)
        scaled = term_binary(&sheet->terms, TERM_MULTIPLY,
                             term_number(&sheet->terms, metric->scale), scaled);
    if (!scaled && !text.unavailable)
        text.unavailable = "the vendor's formula is too large";
    if (metric->level)
        find_siblings(sheet, metric, &siblings);
    if (parent && !text.advice)
        text.advice = advice_for_node(text.name);
    factoring->whole = metric->formula;
    text.expr = text_of(sheet, scaled, factoring);
    text.threshold = text_of(sheet, metric->threshold, NULL);
    text.parent = parent ? parent->text.name : NULL;
    text.aliases = metric->aliases.items;
    text.groups = metric->groups.items;
    text.samples = metric->samples.items;
    text.siblings = siblings.items;
    emit_metric(&sheet->file, &text);
    free((void *)siblings.items);
}

int sheet_write(struct sheet *sheet, bool factored, struct pmux_error *error)
{
    struct factoring factoring = {0};

    if (factored)
        find_factors(sheet, &factoring);
    for (size_t i = 0; i < sheet->metrics.count && !sheet->overflowed; i++)
        write_metric(sheet, sheet->metrics.items[i], &factoring);
    free(factoring.references.items);
    if (sheet->arena.failed || sheet->terms.out_of_memory)
        return fail_memory(error);
    if (sheet->overflowed)
        return fail(error, -E2BIG,
                    "past the limit of %d metrics for one CPU, %d groups or siblings of one, or %d "
                    "bytes in a name",
                    SHEET_METRIC_LIMIT, SHEET_LIST_LIMIT, NAME_LIMIT);
    return 0;
}

void sheet_free(struct sheet *sheet)
{
    FOR_EACH (item, sheet->metrics) {
        free((void *)(*item)->aliases.items);
        free((void *)(*item)->groups.items);
        free((void *)(*item)->samples.items);
        free((void *)(*item)->issues.items);
    }
    free((void *)sheet->metrics.items);
    terms_free(&sheet->terms);
    map_free(&sheet->names);
    map_free(&sheet->constants);
    emit_free(&sheet->file);
    arena_free(&sheet->arena);
    *sheet = (struct sheet){0};
}
