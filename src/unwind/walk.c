#include "unwind/walk.h"

#include "unwind/expression.h"

enum {
    MIN_STACK_DISTANCE = 1 << 20
};

static bool recover(struct unwind_access *access, const struct cfi_row *row, unsigned number,
                    const struct unwind_registers *registers, uint64_t cfa, uint64_t *value) {
    int32_t operand = row->values[number];
    switch (row->places[number]) {
    case CFI_AT_OFFSET:
        return access->read(access, cfa + (uint64_t)operand, value);
    case CFI_IS_OFFSET:
        *value = cfa + (uint64_t)operand;
        return true;
    case CFI_IN_REGISTER:
        *value = registers->values[(uint32_t)operand % CFI_REGISTER_COUNT];
        return true;
    case CFI_AT_EXPRESSION:
        return expression_evaluate(row, operand, access, registers, &cfa) &&
               access->read(access, cfa, value);
    case CFI_IS_EXPRESSION:
        *value = cfa;
        return expression_evaluate(row, operand, access, registers, value);
    default:
        return false;
    }
}

static bool step_by_row(struct unwind_access *access, const struct cfi_row *row,
                        struct unwind_registers *registers) {
    uint64_t cfa = registers->values[row->cfa_register] + (uint64_t)row->cfa_offset;
    if (row->cfa_is_expression &&
        !expression_evaluate(row, row->cfa_offset, access, registers, &cfa))
        return false;
    struct unwind_registers caller = *registers;
    caller.values[CFI_RSP] = cfa;
    if (!recover(access, row, CFI_RIP, registers, cfa, &caller.values[CFI_RIP]))
        return false;
    // An epilogue's rules still name slots that were popped and so lie outside a copy of the stack.
    // The register has the caller's value by then, so a failed read leaves it.
    for (unsigned number = 0; number < CFI_RIP; number++)
        if (row->places[number] != CFI_UNCHANGED)
            recover(access, row, number, registers, cfa, &caller.values[number]);
    // Only a signal handler can have been entered from another stack.
    bool went_outward = row->is_signal_frame || cfa >= registers->values[CFI_RSP];
    *registers = caller;
    return went_outward;
}

static bool step_by_frame_pointer(struct unwind_access *access,
                                  struct unwind_registers *registers) {
    uint64_t frame = registers->values[CFI_RBP];
    uint64_t lowest = registers->values[CFI_RSP];
    bool is_on_other_stack = access->crosses_stacks && frame + MIN_STACK_DISTANCE < lowest;
    if ((frame < lowest && !is_on_other_stack) || frame % 8)
        return false;
    registers->values[CFI_RSP] = frame + 16;
    return access->read(access, frame + 8, &registers->values[CFI_RIP]) &&
           access->read(access, frame, &registers->values[CFI_RBP]) && registers->values[CFI_RIP];
}

static struct unwind_result walk(struct unwind_access *access, struct unwind_registers registers,
                                 uint64_t *frames, size_t capacity) {
    struct unwind_result result = {0};
    // A frame pointer may lead anywhere, and zeros and pointers to functions are common. So only a
    // table can end the stack at a frame that was found by one.
    bool was_interrupted = true, was_guessed = false;
    while (result.count < capacity) {
        if (access->find_original)
            registers.values[CFI_RIP] = access->find_original(access, registers.values[CFI_RIP]);
        if (access->leave_copy && access->leave_copy(access, was_interrupted, &registers))
            was_interrupted = true;
        uint64_t instruction = registers.values[CFI_RIP];
        // A return address may belong to the next line or the next function; the call does not.
        uint64_t address = was_interrupted ? instruction : instruction - 1;
        const struct cfi_row *row = access->find_row(access, address);
        // makecontext plants a function's first byte as the return address of a new stack.
        bool is_planted =
            !row && !was_interrupted && !was_guessed && access->find_row(access, instruction);
        was_interrupted = row && row->is_signal_frame;
        frames[result.count++] = was_interrupted || is_planted ? instruction : address;
        result.is_whole = is_planted || (row && row->places[CFI_RIP] == CFI_UNDEFINED);
        if (result.is_whole || !(row ? step_by_row(access, row, &registers)
                                     : step_by_frame_pointer(access, &registers)))
            break;
        if (!registers.values[CFI_RIP]) {
            result.is_whole = !was_guessed; // how coroutine libraries end a stack
            break;
        }
        was_guessed = !row;
    }
    return result;
}

bool unwind_is_root(struct unwind_access *access, uint64_t frame) {
    const struct cfi_row *row = access->find_row(access, frame);
    return row && row->places[CFI_RIP] == CFI_UNDEFINED;
}

// Code without a table may have no frame pointer set up either: a prologue, _init, or a leaf
// written in assembly. Its return address is then near the top of the stack. A guess at that counts
// only if it leads to a function that its table calls a root, since stale addresses lie there too.
struct unwind_result unwind_walk(struct unwind_access *access, struct unwind_registers registers,
                                 uint64_t *frames, size_t capacity) {
    struct unwind_result result = walk(access, registers, frames, capacity);
    if (result.is_whole || result.count == capacity || access->find_row(access, frames[0]))
        return result;
    for (uint64_t pushed = 0; pushed <= 8; pushed += 8) {
        struct unwind_registers caller = registers;
        uint64_t *address = &caller.values[CFI_RIP];
        caller.values[CFI_RSP] += pushed + 8;
        if (!access->read(access, registers.values[CFI_RSP] + pushed, address) ||
            !access->find_row(access, --*address))
            continue;
        struct unwind_result rest = walk(access, caller, frames + 1, capacity - 1);
        if (rest.is_whole && unwind_is_root(access, frames[rest.count]))
            return (struct unwind_result){rest.count + 1, true};
    }
    return walk(access, registers, frames, capacity);
}
