/* Translates a postfix formula over numbered inputs. A run of one counter's instances becomes a
 * vector, so that "0..95,sum96" reads as sum(TA_BUSY[*]). */
#include "plugins/converters/gpuperfapi/gpuperfapi.h"

#include "lib/support/name.h"
#include "lib/support/number.h"

#include <ctype.h>
#include <stdlib.h>

enum { STACK_LIMIT = 4 * INPUT_LIMIT };

struct entry {
    term value;
    const struct family *family; /* if it is instance `position` of a counter */
    term vector;                 /* or element `position` of this, which has `length` */
    unsigned position, length;
};

struct machine {
    struct chip *chip;
    struct terms *terms;
    const struct inputs *inputs;
    bool is_whole;
    ARRAY_OF(struct entry) stack;
};

const char *fill_wildcard(struct arena *arena, const char *pattern, unsigned long number)
{
    size_t before = strcspn(pattern, "*");

    return pattern[before] ? arena_printf(arena, "%.*s%lu%s", (int)before, pattern, number,
                                          pattern + before + 1)
                           : arena_strdup(arena, pattern);
}

static bool push(struct machine *machine, struct entry entry)
{
    if (machine->stack.count == STACK_LIMIT)
        return term_fail(machine->terms, "it has more than %d values at once", STACK_LIMIT);
    machine->terms->out_of_memory |= entry.value && !ARRAY_PUSH(machine->stack, entry);
    return entry.value && !machine->terms->out_of_memory;
}

/* The entries stay valid until the next push. */
static struct entry *pop(struct machine *machine, size_t count, const char *token)
{
    if (count && count <= machine->stack.count)
        return machine->stack.items + (machine->stack.count -= count);
    term_fail(machine->terms, "%.40s lacks operands", token);
    return NULL;
}

/* ---- Inputs ---- */

static term instances(struct machine *machine, const struct family *family, unsigned first,
                      unsigned count)
{
    struct buffer text = {0};
    term result;

    emit_name(&text, family->name);
    if (count > 1 && count == family->instances)
        buffer_puts(&text, "[*]");
    else if (count > 1)
        buffer_printf(&text, "[%u..%u]", first, first + count - 1);
    else if (family->instances > 1)
        buffer_printf(&text, "[%u]", first);
    machine->terms->out_of_memory |= text.failed;
    result = term_verbatim(machine->terms, "%s", buffer_text(&text));
    buffer_free(&text);
    return result;
}

static bool push_input(struct machine *machine, unsigned long number)
{
    struct entry entry = {0};
    int instance;

    if (number >= machine->inputs->names.count)
        return term_fail(machine->terms, "it has no input %lu", number);
    entry.family = hardware_find(machine->chip, machine->inputs->names.items[number], &instance);
    if (!entry.family)
        return term_fail(machine->terms, "the names file lacks %.100s",
                         machine->inputs->names.items[number]);
    entry.position = instance < 0 ? 0 : (unsigned)instance;
    entry.value = instances(machine, entry.family, entry.position, 1);
    return push(machine, entry);
}

static int find_input(const struct machine *machine, const char *name)
{
    char folded[NAME_LIMIT + 1];

    return map_find(&machine->inputs->folded_names, folded, name_fold(folded, or_empty(name)));
}

static bool push_wildcard(struct machine *machine, const char *pattern)
{
    unsigned long count = 0;
    int number;

    while ((number = find_input(machine,
                                fill_wildcard(&machine->chip->sheet.arena, pattern, count))) >= 0) {
        if (!push_input(machine, (unsigned long)number))
            return false;
        count++;
    }
    return count || term_fail(machine->terms, "no input fits %.100s", pattern);
}

static bool push_range(struct machine *machine, const char *token)
{
    char *end;
    unsigned long first = strtoul(token, &end, 10);
    unsigned long last = strncmp(end, "..", 2) == 0 ? strtoul(end + 2, &end, 10) : first;

    if (*end || last < first)
        return term_fail(machine->terms, "%.40s is no range of inputs", token);
    while (push_input(machine, first))
        if (first++ == last)
            return true;
    return false;
}

/* ---- Operators ---- */

/* The longest vector that begins these entries, or else the first by itself. */
static term take_run(struct machine *machine, const struct entry *first, size_t most,
                     unsigned *length)
{
    unsigned count = 1;

    while (count < most && first[count].family == first->family &&
           first[count].vector == first->vector && first[count].position == first->position + count)
        count++;
    *length = first->family || count == first->length ? count : 1;
    return *length == 1    ? first->value
           : first->family ? instances(machine, first->family, first->position, count)
                           : first->vector;
}

enum pairing { ADD, SUBTRACT, MULTIPLY, DIVIDE, SUBTRACT_TO_ZERO, WHERE_NOT_ZERO };

static term pair(struct machine *machine, enum pairing how, term a, term b)
{
    struct terms *terms = machine->terms;
    term zero = term_number(terms, 0), result;

    if (how == WHERE_NOT_ZERO)
        return term_select(terms, a, term_binary(terms, TERM_UNEQUAL, b, zero), zero);
    if (how == SUBTRACT_TO_ZERO)
        return term_call(terms, "max",
                         term_binary(terms, TERM_LIST, pair(machine, SUBTRACT, a, b), zero));
    result = term_binary(terms, (enum term_kind)(TERM_ADD + how), a, b);
    return how == DIVIDE && machine->is_whole ? term_call(terms, "trunc", result) : result;
}

/* Pairs two lists element by element. A list of one is repeated. */
static bool pair_lists(struct machine *machine, enum pairing how, size_t left_count,
                       size_t right_count, const char *token)
{
    struct entry *left = left_count && right_count ? pop(machine, left_count + right_count, token)
                                                   : pop(machine, 0, token);
    size_t count = left_count > right_count ? left_count : right_count;
    struct entry single[2];

    if (!left)
        return false;
    single[0] = left[0];
    single[1] = left[left_count];
    for (unsigned done = 0, length; done < count; done += length) {
        const struct entry *a = left_count > 1 ? left + done : &single[0];
        const struct entry *b = right_count > 1 ? left + left_count + done : &single[1];
        unsigned a_length, b_length;
        term a_run = take_run(machine, a, left_count > 1 ? count - done : 1, &a_length);
        term b_run = take_run(machine, b, right_count > 1 ? count - done : 1, &b_length);
        term vector = pair(machine, how, a_run, b_run);

        length = left_count == 1                            ? b_length
                 : right_count == 1 || a_length == b_length ? a_length
                                                            : 1;
        /* The result overwrites only entries that have been used. */
        for (unsigned i = 0; i < length; i++)
            if (!push(machine, (struct entry){pair(machine, how, a[left_count > 1 ? i : 0].value,
                                                   b[right_count > 1 ? i : 0].value),
                                              NULL, length > 1 ? vector : 0, i, length}))
                return false;
    }
    return true;
}

static bool reduce(struct machine *machine, const char *function, size_t count, const char *token)
{
    const struct entry *entries = pop(machine, count, token);
    bool is_sum = strcmp(function, "sum") == 0;
    size_t parts = 0;
    term all = 0;

    for (unsigned done = 0, length; entries && done < count; done += length) {
        term part = take_run(machine, entries + done, count - done, &length);

        part = length > 1 ? term_call(machine->terms, function, part) : part;
        all =
            parts++ ? term_binary(machine->terms, is_sum ? TERM_ADD : TERM_LIST, all, part) : part;
    }
    return push(machine, (struct entry){.value = is_sum || parts == 1
                                                     ? all
                                                     : term_call(machine->terms, function, all)});
}

static bool choose(struct machine *machine, const char *token)
{
    struct terms *terms = machine->terms;
    const struct entry *given = pop(machine, 3, token);

    return given &&
           push(machine,
                (struct entry){.value = term_select(terms, given[1].value,
                                                    term_binary(terms, TERM_UNEQUAL, given[2].value,
                                                                term_number(terms, 0)),
                                                    given[0].value)});
}

/* Whether the token is this operator, followed by a count or by nothing, which means 2. */
static bool is_operator(const char *token, const char *name, size_t *count)
{
    const char *digits = token + strlen(name);
    uint64_t number = 2;

    if (strncasecmp(token, name, strlen(name)) != 0 ||
        (*digits && !number_parse_u64(digits, &number)))
        return false;
    *count = number <= STACK_LIMIT ? number : 0;
    return true;
}

static bool push_number(struct machine *machine, double number)
{
    return push(machine, (struct entry){.value = term_number(machine->terms, number)});
}

static bool apply_operator(struct machine *machine, const char *token)
{
    size_t n;

    if (is_operator(token, "sum", &n))
        return reduce(machine, "sum", n, token);
    if (is_operator(token, "max", &n))
        return reduce(machine, "max", n, token);
    if (is_operator(token, "min", &n))
        return reduce(machine, "min", n, token);
    if (is_operator(token, "avg", &n))
        return reduce(machine, "sum", n, token) && push_number(machine, (double)n) &&
               pair_lists(machine, DIVIDE, 1, 1, token);
    if (is_operator(token, "comparemax", &n))
        return pair_lists(machine, WHERE_NOT_ZERO, n, n, token) && reduce(machine, "max", n, token);
    if (is_operator(token, "vecsum", &n))
        return pair_lists(machine, ADD, n, n, token);
    if (is_operator(token, "vecsub", &n))
        return pair_lists(machine, SUBTRACT, n, n, token);
    if (is_operator(token, "vecdiv", &n))
        return pair_lists(machine, DIVIDE, n, n, token);
    if (is_operator(token, "scalarsub", &n))
        return pair_lists(machine, SUBTRACT_TO_ZERO, 1, n, token);
    if (is_operator(token, "scalarmul", &n))
        return pair_lists(machine, MULTIPLY, 1, n, token);
    if (is_operator(token, "scalardiv", &n))
        return pair_lists(machine, DIVIDE, n, 1, token);
    if (name_equal(token, "ifnotzero"))
        return choose(machine, token);
    return term_fail(machine->terms, "%.100s is no input, constant or operator", token);
}

static bool apply(struct machine *machine, char *token)
{
    static const char signs[] = "+-*/"; /* as enum pairing begins */
    static const struct pmux_pair constants[] = {
        {"NUM_SHADER_ENGINES", "array_count / simd_arrays_per_engine"},
        {"NUM_SHADER_ARRAYS", "array_count"},
        {"NUM_SIMDS", "simd_count"},
        {"NUM_CUS", "simd_count / simd_per_cu"},
        {"MAX_WAVES", "simd_count * max_waves_per_simd"},
        {"NUM_PRIM_PIPES", NULL},
        {"SU_CLOCKS_PRIM", NULL},
        {"TS_FREQ", NULL}};
    int input = find_input(machine, token);
    double number;

    if (!token[1] && strchr(signs, *token))
        return pair_lists(machine, (enum pairing)(strchr(signs, *token) - signs), 1, 1, token);
    if (isdigit((unsigned char)*token))
        return push_range(machine, token);
    if (*token++ == '(')
        return number_parse(strsep(&token, ")"), &number)
                   ? push_number(machine, number)
                   : term_fail(machine->terms, "a literal is not a number");
    if (strchr(--token, '*'))
        return push_wildcard(machine, token);
    if (input >= 0)
        return push_input(machine, (unsigned long)input);
    for (size_t i = 0; i < COUNT_OF(constants); i++)
        if (name_equal(token, constants[i].key))
            return push(machine, (struct entry){.value = sheet_constant(
                                                    &machine->chip->sheet, constants[i].key,
                                                    constants[i].value, false)});
    return apply_operator(machine, token);
}

term rpn_translate(struct chip *chip, const struct inputs *inputs, char *equation, bool is_whole)
{
    struct machine machine = {chip, &chip->sheet.terms, inputs, is_whole, {0}};
    bool sound = true;
    term result = 0;
    char *token;

    machine.terms->problem[0] = '\0';
    while (sound && (token = strsep(&equation, ", \t")))
        sound = !*token || apply(&machine, token);
    if (sound && machine.stack.count != 1)
        term_fail(machine.terms, "it leaves %zu values, not one", machine.stack.count);
    else if (sound)
        result = machine.stack.items->value;
    free(machine.stack.items);
    return result;
}
