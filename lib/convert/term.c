#include "lib/convert/term.h"

#include "lib/support/name.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

term term_fail(struct terms *terms, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    if (!terms->problem[0])
        vsnprintf(terms->problem, sizeof terms->problem, format, arguments);
    va_end(arguments);
    return 0;
}

struct term_node term_node(const struct terms *terms, term id)
{
    return id ? terms->nodes.items[id - 1] : (struct term_node){0};
}

static term intern(struct terms *terms, struct term_node node, size_t arity)
{
    for (size_t i = 0; i < arity; i++) {
        uint16_t depth = term_node(terms, node.operands[i]).depth;

        if (!node.operands[i])
            return 0;
        node.depth = depth < node.depth ? node.depth : (uint16_t)(depth + 1);
    }
    if (node.depth > TERM_DEPTH_LIMIT)
        return term_fail(terms, "it is deeper than the limit of %d", TERM_DEPTH_LIMIT);
    if (terms->nodes.count == TERM_COUNT_LIMIT)
        return term_fail(terms, "its file has more than %d terms", TERM_COUNT_LIMIT);

    bool has_text = node.text;
    node.text = has_text ? map_intern(&terms->texts, node.text) : NULL;
    int index = ARRAY_RESERVE(terms->nodes, terms->nodes.count + 1) && (node.text || !has_text)
                    ? map_add(&terms->keys, &node, sizeof node)
                    : -ENOMEM;
    if (index < 0) {
        terms->out_of_memory = true;
        return 0;
    }
    if ((size_t)index == terms->nodes.count)
        terms->nodes.items[terms->nodes.count++] = node;
    return (term)index + 1;
}

term term_number(struct terms *terms, double value)
{
    if (!isfinite(value))
        return term_fail(terms, "a number is too large");
    return intern(terms, (struct term_node){.kind = TERM_NUMBER, .value = value}, 0);
}

term term_name(struct terms *terms, const char *name)
{
    if (!name || !*name || strlen(name) > NAME_LIMIT || strchr(name, '`'))
        return term_fail(terms, "\"%.100s\" cannot be a name", or_empty(name));
    return intern(terms, (struct term_node){.kind = TERM_NAME, .text = name}, 0);
}

term term_verbatim(struct terms *terms, const char *format, ...)
{
    char text[2 * NAME_LIMIT];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return intern(terms, (struct term_node){.kind = TERM_VERBATIM, .text = text}, 0);
}

term term_call(struct terms *terms, const char *function, term arguments)
{
    return intern(
        terms, (struct term_node){.kind = TERM_CALL, .text = function, .operands = {arguments}}, 1);
}

term term_negate(struct terms *terms, term operand)
{
    return intern(terms, (struct term_node){.kind = TERM_NEGATE, .operands = {operand}}, 1);
}

term term_select(struct terms *terms, term chosen, term condition, term otherwise)
{
    return intern(
        terms, (struct term_node){.kind = TERM_SELECT, .operands = {chosen, condition, otherwise}},
        3);
}

/* A threshold is shown in the unit of its metric: "X / 100 > 0.15" becomes "X > 15". */
static void move_scale(struct terms *terms, term *left, term *right)
{
    struct term_node quotient = term_node(terms, *left), limit = term_node(terms, *right);
    struct term_node scale = term_node(terms, quotient.operands[1]);

    if (quotient.kind != TERM_DIVIDE || scale.kind != TERM_NUMBER || scale.value <= 0 ||
        limit.kind != TERM_NUMBER || term_node(terms, quotient.operands[0]).kind != TERM_NAME)
        return;
    *left = quotient.operands[0];
    *right = term_number(terms, limit.value * scale.value);
}

term term_binary(struct terms *terms, enum term_kind kind, term left, term right)
{
    if (kind >= TERM_LESS && kind <= TERM_GREATER_EQUAL)
        move_scale(terms, &left, &right);
    return intern(terms, (struct term_node){.kind = (uint16_t)kind, .operands = {left, right}}, 2);
}

term term_over(struct terms *terms, term operand, double divisor)
{
    return divisor == 1 ? operand
                        : term_binary(terms, TERM_DIVIDE, operand, term_number(terms, divisor));
}

void terms_free(struct terms *terms)
{
    map_free(&terms->keys);
    map_free(&terms->texts);
    free(terms->nodes.items);
    *terms = (struct terms){0};
}
