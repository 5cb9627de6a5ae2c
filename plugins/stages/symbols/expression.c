/* DWARF's stack machine, as far as rules for unwinding use it: in signal frames, linkage tables and
 * functions that align their stack. libdw decodes the operations, but keeps its own machine hidden.
 */
#include "plugins/stages/symbols/rules.h"

#include <dwarf.h>

enum { DEPTH_LIMIT = 16 };

static bool read_operand(const Dwarf_Op *operation, const struct registers *registers, uint64_t cfa,
                         uint64_t *value)
{
    unsigned atom = operation->atom;
    uint64_t number = operation->number, offset = operation->number2;

    if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31) {
        *value = atom - DW_OP_lit0;
        return true;
    }
    if ((atom >= DW_OP_const1u && atom <= DW_OP_consts) || atom == DW_OP_call_frame_cfa) {
        *value = atom == DW_OP_call_frame_cfa ? cfa : number;
        return true;
    }
    if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31) {
        offset = number;
        number = atom - DW_OP_breg0;
    } else if (atom == DW_OP_regx) {
        offset = 0;
    } else if (atom != DW_OP_bregx) {
        return false;
    }
    if (!registers_get(registers, number, value))
        return false;
    *value += offset;
    return true;
}

static bool combine(unsigned atom, uint64_t *left, uint64_t right)
{
    switch (atom) {
    case DW_OP_plus:
        *left += right;
        return true;
    case DW_OP_minus:
        *left -= right;
        return true;
    case DW_OP_mul:
        *left *= right;
        return true;
    case DW_OP_and:
        *left &= right;
        return true;
    case DW_OP_or:
        *left |= right;
        return true;
    case DW_OP_shl:
        *left <<= right & 63;
        return true;
    case DW_OP_ge:
        *left = (int64_t)*left >= (int64_t)right;
        return true;
    default:
        return false;
    }
}

bool expression_evaluate(struct expression expression, const struct registers *registers,
                         const struct stack_copy *stack, uint64_t cfa, uint64_t *result,
                         bool *is_value)
{
    uint64_t values[DEPTH_LIMIT + 1] = {0}, *top = values;

    *is_value = false;
    for (size_t i = 0; i < expression.count; i++) {
        const Dwarf_Op *operation = &expression.operations[i];

        *is_value |= operation->atom == DW_OP_stack_value || operation->atom == DW_OP_regx;
        if (top < values + DEPTH_LIMIT && read_operand(operation, registers, cfa, top + 1))
            top++;
        else if (top == values)
            return false;
        else if (operation->atom == DW_OP_plus_uconst)
            *top += operation->number;
        else if (operation->atom == DW_OP_drop || combine(operation->atom, top - 1, *top))
            top--;
        else if (operation->atom != DW_OP_stack_value &&
                 (operation->atom != DW_OP_deref || !stack_read(stack, *top, top)))
            return false;
    }
    *result = *top;
    return top > values;
}
