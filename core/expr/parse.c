#include "core/expr/parse.h"

#include "lib/support/name.h"
#include "lib/support/number.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct parser {
    const struct expr_scope *scope;
    struct graph *graph;
    const char *text, *at;
    bool probing;
    char name[NAME_LIMIT + 1]; /* of the latest name; here, to keep the recursion's frames small */
    struct pmux_error *error;
};

#define FAIL(parser, ...) fail((parser)->error, -EINVAL, __VA_ARGS__)

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool starts_name(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

static bool continues_name(const char *at)
{
    return starts_name(*at) || is_digit(*at) || *at == '.' ||
           (*at == ':' && (starts_name(at[1]) || is_digit(at[1])));
}

static void skip_space(struct parser *parser)
{
    while (*parser->at == ' ' || (*parser->at >= '\t' && *parser->at <= '\r'))
        parser->at++;
}

/* Takes a symbol, or a whole word in any case. */
static bool accept(struct parser *parser, const char *token)
{
    const char *at = parser->at;
    bool is_word;

    if ((*at | 0x20) != (*token | 0x20))
        return false;
    is_word = starts_name(*token);
    for (; *token; token++, at++)
        if ((is_word ? *at | 0x20 : *at) != *token)
            return false;
    if (is_word && continues_name(at))
        return false;
    parser->at = at;
    skip_space(parser);
    return true;
}

static int fail_expecting(struct parser *parser, const char *wanted)
{
    const char *at = parser->at;

    if (!*at)
        return FAIL(parser, "expected %s, but the formula ends", wanted);
    if (*at == ',' && at > parser->text && is_digit(at[-1]) && is_digit(at[1]))
        return FAIL(parser, "unexpected ','; write decimals with a point, and no separators");
    if (starts_name(*at) && at > parser->text && is_digit(at[-1]))
        return FAIL(parser, "a name that starts with a digit needs backticks");
    return FAIL(parser, "expected %s before '%.16s'", wanted, at);
}

static int expect(struct parser *parser, const char *token, const char *description)
{
    return accept(parser, token) ? 0 : fail_expecting(parser, description);
}

static struct vector constant(struct parser *parser, double value)
{
    return vector_of(graph_constant(parser->graph, value, QUALITY_MEASURED));
}

static int map(struct parser *parser, struct node pattern, const struct vector *operands,
               struct vector *result)
{
    if (!vector_map(parser->graph, parser->scope->memory, pattern, operands, result))
        return FAIL(parser, "vectors of different lengths");
    return graph_check(parser->graph, parser->error);
}

static int apply(struct parser *parser, enum op op, struct vector a, struct vector b,
                 struct vector *result)
{
    return map(parser, (struct node){.op = op}, (struct vector[]){a, b}, result);
}

static int parse_conditional(struct parser *parser, struct vector *result);

/* ---- Instances ---- */

static int parse_position(struct parser *parser, uint32_t *position)
{
    unsigned long value;
    char *end;

    if (!is_digit(*parser->at))
        return fail_expecting(parser, "an instance's number or '*'");
    if ((value = strtoul(parser->at, &end, 10)) >= VECTOR_LIMIT)
        return FAIL(parser, "an instance's number is below %d", VECTOR_LIMIT);
    *position = (uint32_t)value;
    parser->at = end;
    skip_space(parser);
    return 0;
}

static node_id instance_of(struct parser *parser, const struct vector *all, uint32_t position)
{
    node_id count = vector_count(parser->graph, all);

    if (all->only_sum || position < all->count ||
        !quality_has_value(graph_node(parser->graph, count)->tag))
        return vector_at(parser->graph, all, position);
    return graph_constant(parser->graph, 0,
                          QUALITY_FAILED | reason_printf(parser->scope->reasons,
                                                         "%s has only %u instances", parser->name,
                                                         all->count));
}

/* What follows '[', applied to the vector in *value. */
static int parse_instances(struct parser *parser, struct vector *value)
{
    struct node_list chosen = {0};
    uint32_t first = 0, last = 0;
    node_id *items;
    int rc;

    if (accept(parser, "*"))
        return expect(parser, "]", "']'");
    do {
        rc = parse_position(parser, &first);
        last = first;
        if (rc == 0 && accept(parser, ".."))
            rc = parse_position(parser, &last);
        if (rc == 0 && (last < first || chosen.count + last - first >= VECTOR_LIMIT))
            rc = FAIL(parser, "a range must rise, and choose at most %d instances", VECTOR_LIMIT);
        for (; rc == 0 && first <= last; first++)
            if (!ARRAY_PUSH(chosen, instance_of(parser, value, first)))
                rc = fail_memory(parser->error);
    } while (rc == 0 && accept(parser, ","));
    if (rc == 0 && chosen.count == 1)
        *value = vector_of(chosen.items[0]);
    else if (rc == 0 && (items = vector_new(parser->graph, parser->scope->memory,
                                            (uint32_t)chosen.count, value)))
        memcpy(items, chosen.items, chosen.count * sizeof *items);
    free(chosen.items);
    return rc < 0 ? rc : expect(parser, "]", "']'");
}

/* ---- Functions ---- */

enum form { FORM_PLAIN, FORM_FOLD, FORM_AVERAGE, FORM_COUNT, FORM_HAS, FORM_ROUND, FORM_QUANTILE };

static const struct function {
    const char *name;
    enum form form;
    struct node pattern;
} functions[] = {
    {"min", FORM_FOLD, {.op = OP_MIN}},
    {"max", FORM_FOLD, {.op = OP_MAX}},
    {"sum", FORM_FOLD, {.op = OP_ADD}},
    {"avg", FORM_AVERAGE, {.op = OP_ADD}},
    {"count", FORM_COUNT, {.op = OP_CONSTANT}},
    {"has", FORM_HAS, {.op = OP_CONSTANT}},
    {"ratio", FORM_PLAIN, {.op = OP_RATIO}},
    {"abs", FORM_PLAIN, {.op = OP_ABS}},
    {"floor", FORM_PLAIN, {.op = OP_FLOOR}},
    {"ceil", FORM_PLAIN, {.op = OP_CEIL}},
    {"trunc", FORM_PLAIN, {.op = OP_TRUNC}},
    {"sqrt", FORM_PLAIN, {.op = OP_SQRT}},
    {"exp", FORM_PLAIN, {.op = OP_EXP}},
    {"log", FORM_PLAIN, {.op = OP_LOG}},
    {"pow", FORM_PLAIN, {.op = OP_POW}},
    {"round", FORM_ROUND, {.op = OP_ROUND}},
    {"estimate",
     FORM_PLAIN,
     {.op = OP_DEGRADE, .tag = QUALITY_ESTIMATED | REASON_DECLARED_ESTIMATE}},
    {"mean_of", FORM_PLAIN, {.op = OP_ACROSS, .tag = ACROSS_MEAN}},
    {"min_of", FORM_PLAIN, {.op = OP_ACROSS, .tag = ACROSS_MIN}},
    {"max_of", FORM_PLAIN, {.op = OP_ACROSS, .tag = ACROSS_MAX}},
    {"sum_of", FORM_PLAIN, {.op = OP_ACROSS, .tag = ACROSS_SUM}},
    {"stddev_of", FORM_PLAIN, {.op = OP_ACROSS, .tag = ACROSS_DEVIATION}},
    {"median_of", FORM_PLAIN, {.op = OP_ACROSS, .tag = ACROSS_QUANTILE, .value = 0.5}},
    {"quantile_of", FORM_QUANTILE, {.op = OP_ACROSS, .tag = ACROSS_QUANTILE}},
};

static int finish_fold(struct parser *parser, const struct function *function, struct vector *value)
{
    enum op op = function->pattern.op;
    struct vector next, count = vector_of(vector_count(parser->graph, value));
    unsigned arguments = 1;
    int rc = 0;

    for (; rc == 0 && accept(parser, ","); arguments++)
        if ((rc = parse_conditional(parser, &next)) == 0)
            rc = apply(parser, op, *value, next, value);
    if (arguments == 1)
        *value = vector_of(vector_reduce(parser->graph, op, value));
    else
        count = constant(parser, arguments);
    return rc == 0 && function->form == FORM_AVERAGE
               ? apply(parser, OP_DIVIDE, *value, count, value)
               : rc;
}

static int finish_plain(struct parser *parser, const struct function *function,
                        struct vector *value)
{
    struct vector operands[2] = {*value, constant(parser, 0)};
    struct node pattern = function->pattern;
    bool wants_second = op_arity(pattern.op) == 2 || function->form == FORM_QUANTILE;
    int rc = 0;

    if (wants_second && (function->form != FORM_ROUND || *parser->at == ',') &&
        (rc = expect(parser, ",", "a second argument")) == 0)
        rc = parse_conditional(parser, &operands[1]);
    if (rc == 0 && function->form == FORM_QUANTILE) {
        const struct node *share =
            graph_node(parser->graph, vector_at(parser->graph, operands + 1, 0));

        if (share->op != OP_CONSTANT || share->value < 0 || share->value > 1)
            return FAIL(parser, "a quantile is a constant from 0 to 1");
        pattern.value = share->value;
    }
    return rc < 0 ? rc : map(parser, pattern, operands, value);
}

static int fail_unknown_function(struct parser *parser)
{
    struct suggestion suggestion = {.wanted = parser->name};

    for (size_t i = 0; i < COUNT_OF(functions); i++)
        suggestion_offer(&suggestion, functions[i].name);
    if (suggestion.best[0])
        return FAIL(parser, "unknown function '%s'; did you mean '%s'?", parser->name,
                    suggestion.best);
    return FAIL(parser, "unknown function '%s'", parser->name);
}

static int parse_call(struct parser *parser, const char *start, struct vector *value)
{
    const struct function *function = functions;
    bool was_probing = parser->probing;
    int rc;

    while (!name_equal(function->name, parser->name))
        if (++function == functions + COUNT_OF(functions)) {
            parser->at = start;
            return fail_unknown_function(parser);
        }
    parser->probing |= function->form == FORM_HAS;
    rc = parse_conditional(parser, value);
    parser->probing = was_probing;
    if (rc < 0)
        return rc;
    if (function->form == FORM_HAS)
        *value = constant(parser,
                          parser->scope->is_available(parser->scope->context,
                                                      vector_reduce(parser->graph, OP_ADD, value)));
    else if (function->form == FORM_COUNT)
        *value = vector_of(vector_count(parser->graph, value));
    else if (function->form == FORM_FOLD || function->form == FORM_AVERAGE)
        rc = finish_fold(parser, function, value);
    else
        rc = finish_plain(parser, function, value);
    return rc < 0 ? rc : expect(parser, ")", "')'");
}

/* ---- Operands ---- */

static int scan_name(struct parser *parser)
{
    bool quoted = *parser->at == '`';
    const char *start = parser->at + quoted, *end = start;

    while (quoted ? *end && *end != '`' : continues_name(end))
        end++;
    if (quoted && !*end)
        return FAIL(parser, "this backtick is never closed");
    if (end == start || end - start > NAME_LIMIT)
        return FAIL(parser, "a name has from 1 to %d bytes", NAME_LIMIT);
    memcpy(parser->name, start, (size_t)(end - start));
    parser->name[end - start] = '\0';
    parser->at = end + quoted;
    skip_space(parser);
    return 0;
}

static int parse_name(struct parser *parser, struct vector *value)
{
    const struct expr_scope *scope = parser->scope;
    const char *start = parser->at;
    int rc = scan_name(parser);

    if (rc < 0)
        return rc;
    if (*start != '`' && accept(parser, "("))
        return parse_call(parser, start, value);
    rc = scope->resolve(scope->context, parser->name, (size_t)(start - parser->text),
                        parser->probing, value, parser->error);
    if (rc < 0) {
        parser->at = start;
        return rc;
    }
    if (accept(parser, "["))
        return parse_instances(parser, value);
    *value = vector_of(vector_reduce(parser->graph, OP_ADD, value));
    return 0;
}

static int parse_operand(struct parser *parser, struct vector *value)
{
    const char *at = parser->at;
    char *end;
    int rc;

    if (accept(parser, "("))
        return (rc = parse_conditional(parser, value)) < 0 ? rc : expect(parser, ")", "')'");
    if (is_digit(at[0]) || (at[0] == '.' && is_digit(at[1]))) {
        double number = number_scan(at, &end);

        if (!isfinite(number))
            return FAIL(parser, "this number is too large");
        *value = constant(parser, number);
        parser->at = end;
        skip_space(parser);
    } else if (accept(parser, "true") || accept(parser, "false")) {
        *value = constant(parser, (*at | 0x20) == 't');
    } else if (accept(parser, "none")) {
        *value = vector_of(graph_constant(parser->graph, 0, QUALITY_FAILED | REASON_NONE));
    } else if (starts_name(*at) || *at == '`') {
        return parse_name(parser, value);
    } else {
        return fail_expecting(parser, "a name or a number");
    }
    return 0;
}

/* ---- Operators ---- */

enum precedence { OR = 1, AND, NOT, COMPARE, SUM, PRODUCT, SIGN };

static const struct infix {
    const char *token;
    enum precedence precedence;
    enum op op;
    bool swapped, negated;
} infixes[] = {
    {"*", PRODUCT, OP_MULTIPLY, false, false},
    {"/", PRODUCT, OP_DIVIDE, false, false},
    {"%", PRODUCT, OP_MODULO, false, false},
    {"+", SUM, OP_ADD, false, false},
    {"-", SUM, OP_SUBTRACT, false, false},
    {"<=", COMPARE, OP_LESS_EQUAL, false, false},
    {">=", COMPARE, OP_LESS_EQUAL, true, false},
    {"<", COMPARE, OP_LESS, false, false},
    {">", COMPARE, OP_LESS, true, false},
    {"==", COMPARE, OP_EQUAL, false, false},
    {"!=", COMPARE, OP_EQUAL, false, true},
    {"and", AND, OP_AND, false, false},
    {"&&", AND, OP_AND, false, false},
    {"or", OR, OP_OR, false, false},
    {"||", OR, OP_OR, false, false},
};

static const struct infix *accept_infix(struct parser *parser, enum precedence loosest)
{
    for (const struct infix *infix = infixes; infix < infixes + COUNT_OF(infixes); infix++)
        if (infix->precedence >= loosest && accept(parser, infix->token))
            return infix;
    return NULL;
}

int expr_reach_depth(struct expr_depth *depth, unsigned levels, struct pmux_error *error)
{
    if (depth->now + levels > depth->deepest)
        depth->deepest = depth->now + levels;
    if (depth->now + levels <= EXPR_DEPTH_LIMIT)
        return 0;
    return fail(error, -EINVAL, "nested deeper than the limit of %d", EXPR_DEPTH_LIMIT);
}

static int descend(struct parser *parser)
{
    parser->scope->depth->now++;
    return expr_reach_depth(parser->scope->depth, 0, parser->error);
}

static int parse_operators(struct parser *parser, enum precedence loosest, struct vector *value);

static int parse_prefixed(struct parser *parser, enum precedence precedence, enum op op,
                          struct vector *value)
{
    int rc = descend(parser);

    if (rc == 0)
        rc = parse_operators(parser, precedence, value);
    parser->scope->depth->now--;
    return rc < 0 ? rc : apply(parser, op, *value, *value, value);
}

static int parse_operators(struct parser *parser, enum precedence loosest, struct vector *value)
{
    const struct infix *infix;
    int rc, comparisons = 0;

    if (accept(parser, "-"))
        rc = parse_prefixed(parser, SIGN, OP_NEGATE, value);
    else if (accept(parser, "not") || accept(parser, "!"))
        rc = parse_prefixed(parser, loosest > NOT ? loosest : NOT, OP_NOT, value);
    else
        rc = parse_operand(parser, value);
    while (rc == 0 && (infix = accept_infix(parser, loosest))) {
        bool vendors_zero = infix->op == OP_DIVIDE && parser->scope->zero_on_division;
        struct vector right;

        if (infix->precedence == COMPARE && comparisons++)
            return FAIL(parser, "comparisons do not chain; join them with 'and'");
        if ((rc = parse_operators(parser, infix->precedence + 1, &right)) < 0)
            break;
        rc = apply(parser, vendors_zero ? OP_RATIO : infix->op, infix->swapped ? right : *value,
                   infix->swapped ? *value : right, value);
        if (rc == 0 && infix->negated)
            rc = apply(parser, OP_NOT, *value, *value, value);
    }
    return rc;
}

static int parse_branches(struct parser *parser, struct vector *value)
{
    struct vector operands[3] = {[1] = *value};
    const struct node *condition;
    int rc = parse_operators(parser, OR, &operands[0]);

    if (rc < 0 || (rc = expect(parser, "else", "'else'")) < 0 ||
        (rc = parse_conditional(parser, &operands[2])) < 0)
        return rc;
    /* A constant condition chooses between vectors of any two shapes. */
    condition = graph_node(parser->graph, operands[0].sum);
    if (!operands[0].items && condition->op == OP_CONSTANT && condition->tag == QUALITY_MEASURED) {
        *value = operands[condition->value != 0 ? 1 : 2];
        return 0;
    }
    return map(parser, (struct node){.op = OP_IF}, operands, value);
}

static int parse_conditional(struct parser *parser, struct vector *value)
{
    int rc = descend(parser);

    if (rc == 0)
        rc = parse_operators(parser, OR, value);
    if (rc == 0 && accept(parser, "if"))
        rc = parse_branches(parser, value);
    parser->scope->depth->now--;
    return rc;
}

int expr_compile(const struct expr_scope *scope, const char *text, struct vector *result,
                 size_t *offset, struct pmux_error *error)
{
    struct parser parser;
    int rc;

    parser.scope = scope;
    parser.graph = scope->graph;
    parser.text = parser.at = text;
    parser.probing = false;
    parser.error = error;
    skip_space(&parser);
    rc = parse_conditional(&parser, result);
    if (rc == 0 && *parser.at)
        rc = fail_expecting(&parser, "an operator");
    *offset = (size_t)(parser.at - text);
    return rc < 0 ? rc : graph_check(scope->graph, error);
}
