#include "relocate/dispatch.h"

enum {
    STUB_SIZE = 16,
    SAVED_DEPTH = RED_ZONE + 3 * WORD, // rcx, rax, rdx
};

struct dispatch dispatch_begin(struct assembler *assembler) {
    uint32_t first = assembler_new_labels(assembler, 3);
    return (struct dispatch){first, first + 1, first + 2};
}

static void emit_table_address(struct assembler *assembler, uint32_t label) {
    EMIT(assembler, "\x48\x8d\x15"); // lea label(%rip), %rdx
    emit_label_distance(assembler, label);
}

static void emit_indexed_increment(struct assembler *assembler, size_t counter) {
    EMIT(assembler, "\x65\x48\xff\x04\xcd"); // incq %gs:offset(,%rcx,8)
    emit_counter_offset(assembler, counter);
}

static void emit_restore(struct assembler *assembler) {
    emit_flags_restore(assembler);
    emit_pop(assembler, RDX);
    emit_pop(assembler, RAX);
}

// Turns the address in rcx into its entry of the table, or goes to `outside`.
static void emit_look_up(struct assembler *assembler, const struct dispatch *dispatch,
                         uint32_t outside) {
    const struct flow *flow = assembler->flow;
    uint32_t found = assembler_new_labels(assembler, 1);
    uint64_t position = 0;
    for (size_t index = 0; index < flow->parts.count; index++) {
        const struct copy_part *part = &flow->parts.items[index];
        bool is_last = index + 1 == flow->parts.count;
        uint32_t other = is_last ? outside : assembler_new_labels(assembler, 1);
        EMIT(assembler, "\x48\x8d\x15"); // lea part(%rip), %rdx
        emit_module_distance(assembler, part->address);
        EMIT(assembler, "\x48\x29\xd1\x48\x81\xf9"); // sub %rdx, %rcx; cmp $size, %rcx
        emit_number(assembler, part->size, sizeof(uint32_t));
        emit_jump(assembler, CONDITION_NOT_BELOW, other);
        emit_table_address(assembler, dispatch->table);
        EMIT(assembler, "\x0f\xb7\x8c\x4a"); // movzwl position(%rdx,%rcx,2), %ecx
        emit_number(assembler, position, sizeof(uint32_t));
        position += part->size * sizeof(uint16_t);
        if (is_last)
            break;
        emit_jump(assembler, CONDITION_ALWAYS, found);
        assembler_bind(assembler, other);
        EMIT(assembler, "\x48\x01\xd1"); // add %rdx, %rcx
    }
    assembler_bind(assembler, found);
}

void dispatch_emit_jump(struct assembler *assembler, const struct dispatch *dispatch,
                        uint32_t index) {
    const struct flow *flow = assembler->flow;
    const struct step *step = &flow->steps.items[index];
    size_t row = flow_row_counter(flow, step->row), extra = row + flow->columns.count;
    uint32_t stray = assembler_new_labels(assembler, 2), outside = stray + 1;
    emit_stack_growth(assembler, RED_ZONE);
    emit_push(assembler, RCX);
    emit_with_operand(assembler, 0x8b, RCX, step); // mov
    emit_push(assembler, RAX);
    emit_push(assembler, RDX);
    emit_flags_save(assembler);
    emit_look_up(assembler, dispatch, outside);
    EMIT(assembler, "\x81\xf9"); // cmp $columns, %ecx
    emit_number(assembler, flow->columns.count, sizeof(uint32_t));
    emit_jump(assembler, CONDITION_NOT_BELOW, stray);
    emit_indexed_increment(assembler, row);
    assembler_mark(assembler, NO_INDEX, NO_INDEX);
    emit_table_address(assembler, dispatch->stubs);
    EMIT(assembler, "\xc1\xe1\x04\x48\x01\xd1"); // shl $4, %ecx; add %rdx, %rcx
    emit_restore(assembler);
    EMIT(assembler, "\xff\xe1"); // jmp *%rcx

    assembler_alias(assembler, step->address, SAVED_DEPTH);
    assembler_bind(assembler, stray);
    emit_increment(assembler, extra + COLUMN_STRAY);
    EMIT(assembler, "\x81\xe9"); // sub $columns, %ecx
    emit_number(assembler, flow->columns.count, sizeof(uint32_t));
    emit_indexed_increment(assembler, flow_stray_counter(flow));
    EMIT(assembler, "\x81\xf9"); // cmp $steps, %ecx
    emit_number(assembler, flow->steps.count, sizeof(uint32_t));
    emit_jump(assembler, CONDITION_EQUAL ^ 1, dispatch->stray);
    uint32_t leave = assembler_new_labels(assembler, 1);
    emit_jump(assembler, CONDITION_ALWAYS, leave);

    assembler_bind(assembler, outside);
    emit_increment(assembler, extra + COLUMN_OUTSIDE);
    assembler_bind(assembler, leave);
    emit_restore(assembler);
    emit_pop(assembler, RCX);
    emit_stack_growth(assembler, -RED_ZONE);
    emit_step(assembler, step);
}

static void emit_stubs(struct assembler *assembler, const struct dispatch *dispatch) {
    emit_alignment(assembler, STUB_SIZE);
    assembler_bind(assembler, dispatch->stubs);
    ARRAY_EACH (column, assembler->flow->columns) {
        assembler_alias(assembler, assembler->flow->steps.items[*column].address, RED_ZONE + WORD);
        assembler_mark(assembler, *column, NO_INDEX);
        emit_pop(assembler, RCX);
        emit_stack_growth(assembler, -RED_ZONE);
        emit_jump(assembler, CONDITION_ALWAYS, *column);
        emit_alignment(assembler, STUB_SIZE);
    }
}

// Only a return can jump and give back the red zone at once, with no register to spare.
static void emit_stray(struct assembler *assembler, const struct dispatch *dispatch,
                       const uint32_t *entrances) {
    const struct flow *flow = assembler->flow;
    uint32_t distances = assembler_new_labels(assembler, 1);
    assembler_alias(assembler, flow->steps.items[flow->rows.items[0]].address, SAVED_DEPTH);
    assembler_mark(assembler, NO_INDEX, NO_INDEX);
    assembler_bind(assembler, dispatch->stray);
    emit_table_address(assembler, distances);
    EMIT(assembler, "\x48\x8d\x54\x8a\x04"); // lea 4(%rdx,%rcx,4), %rdx
    EMIT(assembler, "\x48\x63\x4a\xfc");     // movslq -4(%rdx), %rcx
    EMIT(assembler, "\x48\x01\xd1");         // add %rdx, %rcx
    emit_restore(assembler);
    EMIT(assembler, "\x48\x87\x0c\x24\xc2"); // xchg %rcx, (%rsp); ret $RED_ZONE
    emit_number(assembler, RED_ZONE, sizeof(uint16_t));
    emit_alignment(assembler, sizeof(uint32_t));
    assembler_bind(assembler, distances);
    for (size_t index = 0; index < flow->steps.count; index++)
        emit_label_distance(assembler, entrances[index]);
}

void dispatch_emit_shared(struct assembler *assembler, const struct dispatch *dispatch,
                          const uint32_t *entrances) {
    const struct flow *flow = assembler->flow;
    emit_stubs(assembler, dispatch);
    emit_stray(assembler, dispatch, entrances);
    assembler_bind(assembler, dispatch->table);
    for (size_t index = 0; index < flow->steps.count; index++) {
        const struct step *step = &flow->steps.items[index];
        size_t entry = step->column != NO_INDEX ? step->column : flow->columns.count + index;
        emit_number(assembler, entry, sizeof(uint16_t));
        for (size_t rest = step->size; --rest;)
            emit_number(assembler, flow->columns.count + flow->steps.count, sizeof(uint16_t));
    }
}
