// Only the operations that unwind tables use: those of PLT stubs, signal frames, realigned stacks
// and hand-written cryptography.
#include "unwind/expression.h"

#include "unwind/cursor.h"

#include <dwarf.h>

enum {
    STACK_LIMIT = 8
};

static bool read_operand(struct cursor *program, unsigned operation,
                         const struct unwind_registers *registers, uint64_t *value) {
    if (operation >= DW_OP_lit0 && operation <= DW_OP_lit31) {
        *value = operation - DW_OP_lit0;
    } else if (operation >= DW_OP_breg0 && operation < DW_OP_breg0 + CFI_REGISTER_COUNT) {
        *value = registers->values[operation - DW_OP_breg0] + cursor_sleb128(program);
    } else if (operation >= DW_OP_const1u && operation <= DW_OP_const8s) {
        unsigned variant = operation - DW_OP_const1u;
        unsigned size = 1U << (variant / 2);
        *value =
            variant % 2 ? (uint64_t)cursor_signed(program, size) : cursor_unsigned(program, size);
    } else if (operation == DW_OP_constu || operation == DW_OP_consts) {
        *value = cursor_leb128(program, operation == DW_OP_consts);
    } else {
        return false;
    }
    return true;
}

static bool combine(unsigned operation, uint64_t *left, uint64_t right) {
    switch (operation) {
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
    case DW_OP_shl:
        *left <<= right % 64;
        return true;
    case DW_OP_ge:
        *left = (int64_t)*left >= (int64_t)right;
        return true;
    case DW_OP_drop:
        return true;
    default:
        return false;
    }
}

bool expression_evaluate(const struct cfi_row *row, int32_t offset, struct unwind_access *access,
                         const struct unwind_registers *registers, uint64_t *value) {
    struct cursor bytes = cursor_at(row->data, row->size, (uint32_t)offset);
    struct cursor program = cursor_take(&bytes, cursor_uleb128(&bytes));
    uint64_t stack[STACK_LIMIT] = {*value};
    uint64_t *top = stack;
    while (cursor_has_more(&program)) {
        unsigned operation = *program.next++;
        if (operation == DW_OP_deref) {
            if (!access->read(access, *top, top))
                return false;
        } else if (operation == DW_OP_plus_uconst) {
            *top += cursor_uleb128(&program);
        } else if (top > stack && combine(operation, top - 1, *top)) {
            top--;
        } else if (top + 1 < stack + STACK_LIMIT &&
                   read_operand(&program, operation, registers, top + 1)) {
            top++;
        } else {
            return false;
        }
    }
    *value = *top;
    return !program.failed;
}
