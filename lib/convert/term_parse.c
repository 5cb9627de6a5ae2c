#include "lib/convert/term.h"

#include "lib/support/name.h"
#include "lib/support/number.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

struct parser {
    struct terms *terms;
    const struct dialect *dialect;
    const char *at;
    unsigned nesting;
};

enum precedence { OR = 1, XOR, AND, COMPARE, SUM, PRODUCT, OPERAND };

/* Intel writes ">=" with a space. */
static const struct infix {
    const char *token;
    enum precedence precedence;
    enum term_kind kind;
} infixes[] = {
    {"||", OR, TERM_OR},
    {"|", OR, TERM_OR},
    {"^", XOR, TERM_UNEQUAL},
    {"&&", AND, TERM_AND},
    {"&", AND, TERM_AND},
    {"<=", COMPARE, TERM_LESS_EQUAL},
    {"< =", COMPARE, TERM_LESS_EQUAL},
    {">=", COMPARE, TERM_GREATER_EQUAL},
    {"> =", COMPARE, TERM_GREATER_EQUAL},
    {"==", COMPARE, TERM_EQUAL},
    {"!=", COMPARE, TERM_UNEQUAL},
    {"<", COMPARE, TERM_LESS},
    {">", COMPARE, TERM_GREATER},
    {"+", SUM, TERM_ADD},
    {"-", SUM, TERM_SUBTRACT},
    {"*", PRODUCT, TERM_MULTIPLY},
    {"/", PRODUCT, TERM_DIVIDE},
    {"%", PRODUCT, TERM_MODULO},
};

static void advance(struct parser *parser, size_t length)
{
    parser->at += length;
    parser->at += strspn(parser->at, " \t\r\n");
}

static bool accept(struct parser *parser, const char *token)
{
    size_t length = strlen(token);

    if (strncmp(parser->at, token, length) != 0 ||
        (isalpha((unsigned char)*token) && parser->dialect->measure(parser->at) != length))
        return false;
    advance(parser, length);
    return true;
}

static term fail_expecting(struct parser *parser, const char *wanted)
{
    if (!*parser->at)
        return term_fail(parser->terms, "it ends where %s should be", wanted);
    return term_fail(parser->terms, "expected %s before '%.20s'", wanted, parser->at);
}

static term parse_conditional(struct parser *parser);

static term parse_arguments(struct parser *parser, const char *function)
{
    const struct dialect *dialect = parser->dialect;
    term arguments = parse_conditional(parser);

    while (arguments && accept(parser, ","))
        arguments = term_binary(parser->terms, TERM_LIST, arguments, parse_conditional(parser));
    if (!arguments || !accept(parser, ")"))
        return fail_expecting(parser, "')'");

    term call = dialect->call ? dialect->call(dialect->context, function, arguments) : 0;
    if (!call && (name_equal(function, "min") || name_equal(function, "max")))
        return term_call(parser->terms, function, arguments);
    return call ? call : term_fail(parser->terms, "pmux has no function %s", function);
}

static term parse_name(struct parser *parser, size_t length)
{
    char name[NAME_LIMIT + 1];

    if (length > NAME_LIMIT)
        return term_fail(parser->terms, "a name is longer than %d bytes", NAME_LIMIT);
    snprintf(name, sizeof name, "%.*s", (int)length, parser->at);
    advance(parser, length);
    return accept(parser, "(") ? parse_arguments(parser, name)
                               : parser->dialect->name(parser->dialect->context, name);
}

static term parse_operand(struct parser *parser)
{
    size_t name_length = parser->dialect->measure(parser->at);
    const char *at = parser->at;
    bool negative = false;
    char *end = NULL;
    term result;

    if (*at == '-' || *at == '+') {
        for (; *parser->at == '-' || *parser->at == '+'; advance(parser, 1))
            negative ^= *parser->at == '-';
        result = parse_operand(parser);
        return negative ? term_negate(parser->terms, result) : result;
    }
    if (accept(parser, "(")) {
        result = parse_conditional(parser);
        return result && accept(parser, ")") ? result : fail_expecting(parser, "')'");
    }

    /* The longer reading wins: 1e-6 is a number, and 4k_aliasing a name. */
    double number = isdigit((unsigned char)*at) || *at == '.' ? number_scan(at, &end) : 0;
    if (end && end > at && (size_t)(end - at) >= name_length) {
        advance(parser, (size_t)(end - at));
        return term_number(parser->terms, number);
    }
    if (name_length)
        return parse_name(parser, name_length);
    if (parser->dialect->subject && (*at == '<' || *at == '>'))
        return parser->dialect->subject;
    return fail_expecting(parser, "a name or a number");
}

static term combine(struct parser *parser, const struct infix *infix, term left, term right)
{
    const struct dialect *dialect = parser->dialect;
    struct terms *terms = parser->terms;

    if (!right)
        return 0;
    if (infix->precedence == XOR) {
        left = term_binary(terms, TERM_UNEQUAL, left, term_number(terms, 0));
        right = term_binary(terms, TERM_UNEQUAL, right, term_number(terms, 0));
    }
    return dialect->binary ? dialect->binary(dialect->context, infix->kind, left, right)
                           : term_binary(terms, infix->kind, left, right);
}

static term parse_operators(struct parser *parser, enum precedence loosest)
{
    term left = parse_operand(parser);

    for (const struct infix *infix = infixes; left && infix < infixes + COUNT_OF(infixes);) {
        if (infix->precedence < loosest || !accept(parser, infix->token)) {
            infix++;
            continue;
        }
        left = combine(parser, infix, left, parse_operators(parser, infix->precedence + 1));
        infix = infixes;
    }
    return left;
}

static term parse_conditional(struct parser *parser)
{
    if (parser->nesting == TERM_NESTING_LIMIT)
        return term_fail(parser->terms, "it nests deeper than the limit of %d", TERM_NESTING_LIMIT);
    parser->nesting++;

    term result = parse_operators(parser, OR);
    if (result && accept(parser, "if")) {
        term condition = parse_operators(parser, OR);

        result = condition && accept(parser, "else")
                     ? term_select(parser->terms, result, condition, parse_conditional(parser))
                     : fail_expecting(parser, "'else'");
    }
    parser->nesting--;
    return result;
}

term term_parse(struct terms *terms, const struct dialect *dialect, const char *text)
{
    struct parser parser = {terms, dialect, or_empty(text), 0};

    terms->problem[0] = '\0';
    advance(&parser, 0);

    term result = parse_conditional(&parser);
    return *parser.at ? fail_expecting(&parser, "an operator") : result;
}
