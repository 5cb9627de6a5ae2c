/* How to get from one address of a function to its caller's registers. libdw reads the tables; a
 * rule is what is kept of its answer, so that each address is asked about once. */
#ifndef PLUGINS_STAGES_SYMBOLS_RULES_H
#define PLUGINS_STAGES_SYMBOLS_RULES_H

#include "lib/support/arena.h"

#include <elfutils/libdw.h>

enum { REGISTER_LIMIT = 33 };

/* Registers are numbered as in DWARF. */
struct machine {
    uint32_t number; /* ELF's */
    uint8_t register_count, stack_pointer, frame_pointer, return_address;
    uint64_t address_mask; /* what is left of a return address without its signature */
};

/* NULL for one that cannot be unwound. */
const struct machine *machine_find(uint32_t number);

struct expression {
    const Dwarf_Op *operations;
    size_t count;
};

/* Where the caller's value of a register is: at `offset` from the CFA, unless an expression says.
 */
struct saved_register {
    uint8_t number;
    int32_t offset;
    struct expression expression;
};

/* The CFA, or canonical frame address, is the caller's stack pointer. */
struct rule {
    uint8_t cfa_register, return_register, saved_count;
    bool is_outermost;
    bool is_signal; /* its caller was interrupted, and made no call */
    int32_t cfa_offset;
    struct expression cfa_expression; /* in place of the register and offset */
    const struct saved_register *saved;
};

/* *rule stays NULL where the table has none. False if memory ran out. */
bool rule_read(struct arena *memory, const struct machine *machine, Dwarf_CFI *table,
               uint64_t address, const struct rule **rule);

/* For code that has no table. */
const struct rule *rule_for_frame_pointer(const struct machine *machine);
const struct rule *rule_for_stub(const struct machine *machine);
const struct rule *rule_for_python_trampoline(void);
const struct rule *rule_for_arm64_signal(struct arena *memory);

/* Where the rule has a register at an offset, or NULL. */
const struct saved_register *rule_find_saved(const struct rule *rule, unsigned number);
/* Whether the frame pointer and return address lie side by side, so that the kernel may follow
 * them.
 */
bool rule_keeps_frame_pointer(const struct rule *rule, const struct machine *machine);

struct registers {
    uint64_t known;
    uint64_t values[REGISTER_LIMIT];
};

struct stack_copy {
    uint64_t address, size;
    const char *bytes;
};

bool registers_get(const struct registers *registers, uint64_t number, uint64_t *value);
bool stack_read(const struct stack_copy *stack, uint64_t address, uint64_t *value);

/* In expression.c. *is_value tells a value from the address of one. False if it needs a register or
 * memory that is not known. */
bool expression_evaluate(struct expression expression, const struct registers *registers,
                         const struct stack_copy *stack, uint64_t cfa, uint64_t *result,
                         bool *is_value);

#endif
