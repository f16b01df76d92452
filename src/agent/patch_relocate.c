#include "agent/patch_relocate.h"

enum {
    MODRM_EXTENSION_MASK = 7 << 3,
    MODRM_EXTENSION_JUMP = 4 << 3,
};

static uint64_t next_address(const struct patch_code *code) {
    return code->address + code->size;
}

static uint8_t *emit(struct patch_code *code, const void *bytes, size_t size) {
    uint8_t *copy = code->bytes + code->size;
    __builtin_memcpy(copy, bytes, size);
    code->size += size;
    return copy;
}

// Sets a 32-bit displacement of the instruction that was emitted last.
static void aim(const struct patch_code *code, uint8_t *field, uint64_t target) {
    int32_t displacement = (int32_t)(target - next_address(code));
    __builtin_memcpy(field, &displacement, sizeof displacement);
}

// Says that the code emitted since the last alias stands for `original`.
static void alias(struct patch_code *code, uint64_t original) {
    uint64_t start = code->address;
    if (code->alias_count) {
        const struct patch_alias *last = &code->aliases[code->alias_count - 1];
        start = last->start + last->size;
    }
    code->aliases[code->alias_count++] =
        (struct patch_alias){start, next_address(code) - start, original};
}

static void emit_jump(struct patch_code *code, uint64_t target) {
    const uint8_t jump[PATCH_JUMP_SIZE] = {PATCH_JUMP_OPCODE};
    aim(code, emit(code, jump, sizeof jump) + 1, target);
}

static void emit_conditional_jump(struct patch_code *code, uint8_t condition, uint64_t target) {
    const uint8_t jump[6] = {0x0f, 0x80 | condition};
    aim(code, emit(code, jump, sizeof jump) + 2, target);
}

static void emit_tag(struct patch_code *code, uint32_t tag) {
    const uint8_t store[] = {0xc7, 0x44, 0x24, 0xf8}; // movl $tag, -8(%rsp)
    emit(code, store, sizeof store);
    emit(code, &tag, sizeof tag);
}

static void emit_relay(struct patch_code *code, uint64_t hook) {
    int64_t distance = (int64_t)(hook - next_address(code) - PATCH_JUMP_SIZE);
    if (distance == (int32_t)distance) {
        emit_jump(code, hook);
        return;
    }
    const uint8_t jump[6] = {0xff, 0x25}; // jmp *0(%rip)
    emit(code, jump, sizeof jump);
    emit(code, &hook, sizeof hook);
}

static void emit_hook_call(struct patch_code *code, uint64_t hook) {
    const uint8_t call[] = {0xff, 0x15, 2, 0, 0, 0, 0xeb, sizeof hook}; // call *2(%rip); jmp .+10
    emit(code, call, sizeof call);
    emit(code, &hook, sizeof hook);
}

static uint8_t *emit_copy(struct patch_code *code, const struct patch_instruction *instruction) {
    uint8_t *copy = emit(code, (const void *)instruction->address, instruction->size);
    if (instruction->displacement_offset)
        aim(code, copy + instruction->displacement_offset, instruction->target);
    return copy;
}

// A real call would leave a return address that has no unwind table, and an exception could not
// pass it. So the original one is pushed, and the callee returns straight to the function.
static void emit_call(struct patch_code *code, const struct patch_instruction *call,
                      uint64_t entry) {
    const uint8_t push[6] = {0xff, 0x35}; // push 0(%rip)
    uint8_t *push_field = emit(code, push, sizeof push) + 2;
    uint64_t push_end = next_address(code);
    alias(code, call->address);

    if (call->move == MOVE_CALL) {
        emit_jump(code, call->target);
    } else {
        uint8_t *modrm = emit_copy(code, call) + call->modrm_offset;
        *modrm = (*modrm & ~MODRM_EXTENSION_MASK) | MODRM_EXTENSION_JUMP;
    }
    push_field[0] = (uint8_t)(next_address(code) - push_end);
    uint64_t return_address = call->address + call->size;
    emit(code, &return_address, sizeof return_address);
    // With a return address on top, the stack is as at the entry of any function.
    alias(code, call->move == MOVE_CALL ? call->target : entry);
}

void patch_relocate(const struct patch_plan *plan, uint64_t hook, uint64_t address,
                    struct patch_code *code) {
    *code = (struct patch_code){.address = address};
    if (plan->tag)
        emit_tag(code, plan->tag);
    if (plan->is_probe)
        emit_hook_call(code, hook);
    else
        emit_relay(code, hook);
    code->trampoline = next_address(code);
    emit(code, PATCH_LANDING, PATCH_LANDING_SIZE);
    alias(code, plan->entry);

    for (size_t index = 0; index < plan->count; index++) {
        const struct patch_instruction *instruction = &plan->displaced[index];
        switch (instruction->move) {
        case MOVE_COPY:
            emit_copy(code, instruction);
            break;
        case MOVE_JUMP:
            emit_jump(code, instruction->target);
            break;
        case MOVE_CONDITIONAL_JUMP:
            emit_conditional_jump(code, instruction->condition, instruction->target);
            break;
        case MOVE_CALL:
        case MOVE_INDIRECT_CALL:
            emit_call(code, instruction, plan->entry);
            return;
        }
        alias(code, instruction->address);
    }
    if (plan->resume) {
        emit_jump(code, plan->resume);
        alias(code, plan->resume);
    }
}
