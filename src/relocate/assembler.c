#include "relocate/assembler.h"

enum {
    REX = 0x40,
    REX_WIDE = 8,
    REX_INDEX = 2,
    REX_BASE = 1,
    STACK_POINTER = 4,
};

static uint32_t here(const struct assembler *assembler) {
    return (uint32_t)assembler->copy->bytes.count;
}

void emit_bytes(struct assembler *assembler, const void *bytes, size_t size) {
    bytes_append(&assembler->copy->bytes, bytes, size);
}

void emit_number(struct assembler *assembler, uint64_t value, size_t size) {
    emit_bytes(assembler, &value, size);
}

void emit_fixup(struct assembler *assembler, enum copy_fixup_type type) {
    ARRAY_PUSH(assembler->copy->fixups, (struct copy_fixup){here(assembler), type});
    emit_number(assembler, 0, type == COPY_FIXUP_ATTACH ? sizeof(uint64_t) : sizeof(uint32_t));
}

void emit_alignment(struct assembler *assembler, size_t alignment) {
    while (here(assembler) % alignment)
        EMIT(assembler, "\xcc");
}

void emit_label_distance(struct assembler *assembler, uint32_t label) {
    ARRAY_PUSH(assembler->references, (struct reference){here(assembler), label});
    emit_number(assembler, 0, sizeof(uint32_t));
}

// `rest` is what the instruction has from this field on.
static void emit_module_field(struct assembler *assembler, uint64_t address, size_t rest) {
    struct counting_copy *copy = assembler->copy;
    // An array's address may be biased to below the module's start.
    if ((int64_t)address < (int64_t)copy->lowest)
        copy->lowest = (int64_t)address < 0 ? 0 : address;
    if ((int64_t)address > (int64_t)copy->highest)
        copy->highest = address;
    ARRAY_PUSH(copy->fixups, (struct copy_fixup){here(assembler), COPY_FIXUP_MODULE});
    emit_number(assembler, address - here(assembler) - rest, sizeof(uint32_t));
}

void emit_module_distance(struct assembler *assembler, uint64_t address) {
    emit_module_field(assembler, address, sizeof(uint32_t));
}

void emit_jump_opcode(struct assembler *assembler, unsigned condition) {
    if (condition == CONDITION_ALWAYS)
        EMIT(assembler, "\xe9");
    else
        emit_number(assembler, 0x800f | condition << 8, 2);
}

void emit_jump(struct assembler *assembler, unsigned condition, uint32_t label) {
    emit_jump_opcode(assembler, condition);
    emit_label_distance(assembler, label);
}

static void emit_step_from(struct assembler *assembler, const struct step *step, size_t from) {
    size_t field = step->displacement_offset;
    if (field) {
        emit_bytes(assembler, step->bytes + from, field - from);
        emit_module_field(assembler, step->target, step->size - field);
        from = field + sizeof(uint32_t);
    }
    emit_bytes(assembler, step->bytes + from, step->size - from);
}

void emit_step(struct assembler *assembler, const struct step *step) {
    emit_step_from(assembler, step, 0);
}

void emit_with_operand(struct assembler *assembler, uint8_t opcode, unsigned extension,
                       const struct step *step) {
    unsigned rex = 0;
    for (size_t index = 0; index + 1 < step->modrm_offset; index++) {
        uint8_t prefix = step->bytes[index];
        if (prefix == 0x64 || prefix == 0x67) // fs, and 32-bit addresses
            emit_number(assembler, prefix, 1);
        rex = (prefix & 0xf0) == REX ? prefix & (REX_INDEX | REX_BASE) : 0;
    }
    emit_number(assembler, REX | REX_WIDE | rex, 1);
    emit_number(assembler, opcode, 1);
    const uint8_t *operand = step->bytes + step->modrm_offset;
    unsigned mode = operand[0] >> 6, base = operand[0] & 7;
    if (mode == 3 || base != STACK_POINTER || (operand[1] & 7) != STACK_POINTER || rex & REX_BASE) {
        emit_number(assembler, mode << 6 | extension << 3 | base, 1);
        emit_step_from(assembler, step, step->modrm_offset + 1);
        return;
    }
    int32_t displacement = mode == 1 ? (int8_t)operand[2] : 0;
    if (mode == 2)
        memcpy(&displacement, operand + 2, sizeof displacement);
    emit_number(assembler, 2 << 6 | extension << 3 | base, 1);
    emit_number(assembler, operand[1], 1);
    emit_number(assembler, (uint32_t)displacement + assembler->depth, sizeof displacement);
}

void emit_counter_offset(struct assembler *assembler, size_t counter) {
    emit_number(assembler, (assembler->copy->first_counter + counter) * WORD, sizeof(uint32_t));
}

void emit_increment(struct assembler *assembler, size_t counter) {
    EMIT(assembler, "\x65\x48\xff\x04\x25"); // incq %gs:offset
    emit_counter_offset(assembler, counter);
}

void emit_push(struct assembler *assembler, unsigned number) {
    emit_number(assembler, 0x50 + number, 1);
    assembler_alias(assembler, assembler->original, assembler->depth + WORD);
}

void emit_pop(struct assembler *assembler, unsigned number) {
    emit_number(assembler, 0x58 + number, 1);
    assembler_alias(assembler, assembler->original, assembler->depth - WORD);
}

void emit_stack_growth(struct assembler *assembler, int32_t size) {
    EMIT(assembler, "\x48\x8d\xa4\x24"); // lea -size(%rsp), %rsp
    emit_number(assembler, (uint32_t)-size, sizeof size);
    assembler_alias(assembler, assembler->original, assembler->depth + (uint32_t)size);
}

void emit_flags_save(struct assembler *assembler) {
    EMIT(assembler, "\x9f\x0f\x90\xc0"); // lahf; seto %al
}

void emit_flags_restore(struct assembler *assembler) {
    EMIT(assembler, "\x04\x7f\x9e"); // add $127, %al; sahf
}

uint32_t assembler_new_labels(struct assembler *assembler, size_t count) {
    size_t first = assembler->labels.count;
    ARRAY_EXTEND(assembler->labels, first + count);
    return (uint32_t)first;
}

void assembler_bind(struct assembler *assembler, uint32_t label) {
    assembler->labels.items[label] = here(assembler);
}

static void add_alias(struct assembler *assembler) {
    struct counting_copy *copy = assembler->copy;
    if (copy->aliases.count &&
        copy->aliases.items[copy->aliases.count - 1].offset == here(assembler))
        copy->aliases.count--;
    ARRAY_PUSH(copy->aliases, (struct copy_alias){assembler->original, here(assembler),
                                                  assembler->depth, assembler->stop_counter});
}

void assembler_alias(struct assembler *assembler, uint64_t original, uint32_t depth) {
    assembler->original = original;
    assembler->depth = depth;
    add_alias(assembler);
}

void assembler_mark(struct assembler *assembler, uint32_t step, uint32_t edge) {
    size_t counter = step != NO_INDEX ? flow_step_stop_counter(assembler->flow, step)
                                      : flow_edge_stop_counter(assembler->flow, edge);
    assembler->stop_counter = step == NO_INDEX && edge == NO_INDEX
                                  ? 0
                                  : assembler->copy->first_counter + (uint32_t)counter;
    add_alias(assembler);
}

void assembler_finish(struct assembler *assembler) {
    ARRAY_EACH (reference, assembler->references) {
        uint32_t distance =
            assembler->labels.items[reference->label] - reference->offset - sizeof distance;
        memcpy(assembler->copy->bytes.items + reference->offset, &distance, sizeof distance);
    }
    free(assembler->labels.items);
    free(assembler->references.items);
}
