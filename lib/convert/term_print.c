/* Writes a term in pmux's language, with only the parentheses that keep its order of evaluation. */
#include "lib/convert/term.h"

#include "lib/formats/emit.h"
#include "lib/support/number.h"

enum precedence { LIST, SELECT, OR, AND, COMPARE, SUM, PRODUCT, SIGN, OPERAND };

static const struct {
    enum precedence precedence;
    const char *token;
} forms[] = {
    [TERM_NUMBER] = {OPERAND, ""},
    [TERM_NAME] = {OPERAND, ""},
    [TERM_VERBATIM] = {OPERAND, ""},
    [TERM_CALL] = {OPERAND, ""},
    [TERM_NEGATE] = {SIGN, "-"},
    [TERM_SELECT] = {SELECT, " if "},
    [TERM_LIST] = {LIST, ", "},
    [TERM_OR] = {OR, " or "},
    [TERM_AND] = {AND, " and "},
    [TERM_LESS] = {COMPARE, " < "},
    [TERM_LESS_EQUAL] = {COMPARE, " <= "},
    [TERM_GREATER] = {COMPARE, " > "},
    [TERM_GREATER_EQUAL] = {COMPARE, " >= "},
    [TERM_EQUAL] = {COMPARE, " == "},
    [TERM_UNEQUAL] = {COMPARE, " != "},
    [TERM_ADD] = {SUM, " + "},
    [TERM_SUBTRACT] = {SUM, " - "},
    [TERM_MULTIPLY] = {PRODUCT, " * "},
    [TERM_DIVIDE] = {PRODUCT, " / "},
    [TERM_MODULO] = {PRODUCT, " % "},
};

struct printer {
    const struct terms *terms;
    term_substitute *substitute;
    void *context;
    struct buffer *out;
};

static void print(const struct printer *printer, term id, enum precedence loosest);

static void print_bare(const struct printer *printer, const struct term_node *node)
{
    enum precedence own = forms[node->kind].precedence;
    struct buffer *out = printer->out;
    char number[NUMBER_SIZE];

    switch (node->kind) {
    case TERM_NUMBER:
        buffer_add(out, number, number_print(number, node->value));
        break;
    case TERM_NAME:
        emit_name(out, node->text);
        break;
    case TERM_VERBATIM:
        buffer_puts(out, node->text);
        break;
    case TERM_CALL:
        buffer_printf(out, "%s(", node->text);
        print(printer, node->operands[0], LIST);
        buffer_putc(out, ')');
        break;
    case TERM_NEGATE:
        buffer_putc(out, '-');
        print(printer, node->operands[0], OPERAND);
        break;
    default:
        print(printer, node->operands[0], own == COMPARE || own == SELECT ? own + 1 : own);
        buffer_puts(out, forms[node->kind].token);
        print(printer, node->operands[1], own == AND || own == OR ? own : own + 1);
    }
    if (node->kind == TERM_SELECT) {
        buffer_puts(out, " else ");
        print(printer, node->operands[2], SELECT);
    }
}

static void print(const struct printer *printer, term id, enum precedence loosest)
{
    struct term_node node = term_node(
        printer->terms, printer->substitute ? printer->substitute(printer->context, id) : id);
    bool enclosed = forms[node.kind].precedence < loosest;

    if (!node.kind)
        return;
    buffer_puts(printer->out, enclosed ? "(" : "");
    print_bare(printer, &node);
    buffer_puts(printer->out, enclosed ? ")" : "");
}

void term_print(const struct terms *terms, term id, term_substitute *substitute, void *context,
                struct buffer *out)
{
    print(&(struct printer){terms, substitute, context, out}, id, SELECT);
}
