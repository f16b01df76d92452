#include "relocate/generate.h"

#include "relocate/dispatch.h"
#include "relocate/step.h"

enum {
    SHORT_SIZE = 2,
    LONG_SIZE = 5,
    EXTENSION_JUMP = 4,
};

struct generator {
    struct assembler assembler;
    struct flow *flow;
    struct dispatch dispatch;
    uint32_t edge_labels;   // the first of one for each edge
    uint32_t attach_labels; // the first of two for each edge: the call, and the way back
    uint32_t attach_pointer;
    uint32_t *leading_edges; // for each step, the edge that is counted just before it
};

static const struct step *step_at(const struct generator *generator, uint32_t index) {
    return &generator->flow->steps.items[index];
}

static bool count_keeps_flags(const struct step *step) {
    return step->live_flags & ~FLAGS_CARRY;
}

static void emit_protection(struct assembler *assembler) {
    emit_stack_growth(assembler, RED_ZONE);
    emit_push(assembler, RAX);
    emit_flags_save(assembler);
}

static void emit_protection_end(struct assembler *assembler) {
    emit_flags_restore(assembler);
    emit_pop(assembler, RAX);
    emit_stack_growth(assembler, -RED_ZONE);
}

// The comparison that gives a branch its flags, if running it again would restore them.
static const struct step *repeatable_comparison(const struct step *step) {
    return step->kind == STEP_BRANCH && !step->starts_block && step[-1].is_repeatable ? step - 1
                                                                                      : NULL;
}

static void emit_count(struct assembler *assembler, uint32_t edge, bool keeps_flags,
                       const struct step *comparison) {
    bool is_protected = keeps_flags && !comparison;
    if (is_protected)
        emit_protection(assembler);
    emit_increment(assembler, edge);
    assembler_mark(assembler, assembler->flow->edges.items[edge].to, NO_INDEX);
    if (is_protected)
        emit_protection_end(assembler);
    else if (keeps_flags)
        emit_step(assembler, comparison);
}

// Counts an edge whose first step has run.
static void emit_edge(struct generator *generator, uint32_t index, bool may_repeat) {
    struct assembler *assembler = &generator->assembler;
    struct edge edge = generator->flow->edges.items[index];
    const struct step *from = edge.from == NO_INDEX ? NULL : step_at(generator, edge.from);
    const struct step *to = edge.to == NO_INDEX ? NULL : step_at(generator, edge.to);
    if (to)
        assembler_alias(assembler, to->address, 0);
    else if (from)
        assembler_alias(assembler, from->address, 0);
    assembler_mark(assembler, NO_INDEX, from ? index : NO_INDEX);
    bool keeps_flags = to ? count_keeps_flags(to)
                          : from && (step_is_straight(from) ||
                                     (from->kind == STEP_JUMP && count_keeps_flags(from)));
    emit_count(assembler, index, keeps_flags,
               from && may_repeat ? repeatable_comparison(from) : NULL);
}

static void emit_goto(struct assembler *assembler, uint32_t step, uint64_t address) {
    emit_jump_opcode(assembler, CONDITION_ALWAYS);
    if (step == NO_INDEX)
        emit_module_distance(assembler, address);
    else
        emit_label_distance(assembler, step);
}

static void emit_taken(struct generator *generator, const struct step *step, bool may_repeat) {
    emit_edge(generator, step->leaving_edge, may_repeat);
    emit_goto(&generator->assembler, step->destination, step->target);
}

// Unlike a counter, a gate changes the carry. Flags that come from outside are taken to matter only
// if a reader is known.
static bool gate_keeps_flags(const struct step *step) {
    return step->live_flags & FLAGS_ALL;
}

static void emit_gate(struct generator *generator, const struct step *step) {
    struct assembler *assembler = &generator->assembler;
    uint32_t attach = generator->attach_labels + 2 * step->gate_edge;
    assembler_bind(assembler, generator->edge_labels + step->gate_edge);
    assembler_alias(assembler, step->address, 0);
    assembler_mark(assembler, NO_INDEX, NO_INDEX);
    if (gate_keeps_flags(step))
        emit_protection(assembler);
    EMIT(assembler, "\x64\x80\x3c\x25"); // cmpb $0, %fs:ready
    emit_fixup(assembler, COPY_FIXUP_READY_OFFSET);
    emit_number(assembler, 0, 1);
    emit_jump(assembler, CONDITION_EQUAL, attach);
    assembler_bind(assembler, attach + 1);
    emit_count(assembler, step->gate_edge, false, NULL);
    if (assembler->depth)
        emit_protection_end(assembler);
}

static void emit_attach(struct generator *generator, const struct step *step) {
    struct assembler *assembler = &generator->assembler;
    uint32_t attach = generator->attach_labels + 2 * step->gate_edge;
    assembler_bind(assembler, attach);
    assembler_alias(assembler, step->address, gate_keeps_flags(step) ? RED_ZONE + WORD : 0);
    assembler_mark(assembler, NO_INDEX, NO_INDEX);
    emit_stack_growth(assembler, RED_ZONE);
    EMIT(assembler, "\xff\x15"); // call *attach(%rip)
    emit_label_distance(assembler, generator->attach_pointer);
    emit_stack_growth(assembler, -RED_ZONE);
    emit_jump(assembler, CONDITION_ALWAYS, attach + 1);
}

// A real call makes the slot, so that the processor mispredicts this return alone, and not those of
// all the callers too.
static void emit_moved_call(struct generator *generator, const struct step *step) {
    struct assembler *assembler = &generator->assembler;
    EMIT(assembler, "\xe8\x01\x00\x00\x00\xcc"); // call .+6; int3
    assembler_alias(assembler, step->address, WORD);
    emit_push(assembler, RAX);
    EMIT(assembler, "\x48\x8d\x05"); // lea return(%rip), %rax
    emit_module_distance(assembler, step->next == NO_INDEX ? step->address + step->size
                                                           : step_at(generator, step->next)->gate);
    EMIT(assembler, "\x48\x89\x44\x24\x08"); // mov %rax, 8(%rsp)
    emit_pop(assembler, RAX);
    if (step->kind == STEP_CALL)
        emit_goto(assembler, NO_INDEX, step->target);
    else
        emit_with_operand(assembler, 0xff, EXTENSION_JUMP, step);
}

static bool is_reversed(const struct step *step) {
    return step->destination != NO_INDEX && step->target <= step->address;
}

static void emit_conditional(struct generator *generator, const struct step *step) {
    struct assembler *assembler = &generator->assembler;
    if (step->kind == STEP_BRANCH && !is_reversed(step)) {
        emit_jump(assembler, step->condition, generator->edge_labels + step->leaving_edge);
        return;
    }
    uint32_t skip = assembler_new_labels(assembler, 1);
    if (step->kind == STEP_LOOP) {
        emit_bytes(assembler, step->bytes, step->size - 1);
        emit_number(assembler, LONG_SIZE, 1);
        assembler_mark(assembler, NO_INDEX, step->next_edge);
    }
    emit_jump(assembler, step->kind == STEP_LOOP ? CONDITION_ALWAYS : step->condition ^ 1U, skip);
    emit_taken(generator, step, true);
    assembler_bind(assembler, skip);
}

static void emit_body(struct generator *generator, uint32_t index) {
    struct assembler *assembler = &generator->assembler;
    const struct step *step = step_at(generator, index);
    if (step_is_straight(step)) {
        emit_step(assembler, step);
    } else if (step->kind == STEP_JUMP) {
        emit_taken(generator, step, false);
    } else if (step_is_conditional(step)) {
        emit_conditional(generator, step);
    } else if (step->kind == STEP_INDIRECT_JUMP) {
        dispatch_emit_jump(assembler, &generator->dispatch, index);
    } else {
        emit_count(assembler, step->leaving_edge, count_keeps_flags(step), NULL);
        if (!step_is_call(step))
            emit_step(assembler, step);
        else if (step->is_moved_call)
            emit_moved_call(generator, step);
        else
            emit_goto(assembler, NO_INDEX, step->address);
    }
}

static void emit_in_order(struct generator *generator, uint32_t index) {
    struct assembler *assembler = &generator->assembler;
    const struct step *step = step_at(generator, index);
    uint32_t leading = generator->leading_edges[index];
    if (leading != NO_INDEX && leading == step->gate_edge) {
        emit_gate(generator, step);
    } else if (leading != NO_INDEX) {
        assembler_bind(assembler, generator->edge_labels + leading);
        emit_edge(generator, leading, true);
    }
    assembler_bind(assembler, index);
    assembler_alias(assembler, step->address, 0);
    assembler_mark(assembler, index, NO_INDEX);
    emit_body(generator, index);
    if (step->next_edge != NO_INDEX && step->next != index + 1) {
        emit_edge(generator, step->next_edge, true);
        emit_goto(assembler, step->next, step->address + step->size);
    }
}

static bool has_stub(const struct step *step) {
    return step->kind == STEP_BRANCH && !is_reversed(step);
}

static void choose_leading_edges(struct generator *generator) {
    const struct flow *flow = generator->flow;
    uint32_t *leading = allocate_zeroed(flow->steps.count, sizeof *leading);
    for (uint32_t index = 0; index < flow->steps.count; index++) {
        const struct step *step = step_at(generator, index);
        bool is_fallen_into = index && step[-1].next == index && !step_is_call(step - 1);
        leading[index] = is_fallen_into ? step[-1].next_edge : step->gate_edge;
    }
    ARRAY_EACH (step, flow->steps)
        if (has_stub(step) && step->destination != NO_INDEX &&
            leading[step->destination] == NO_INDEX)
            leading[step->destination] = step->leaving_edge;
    generator->leading_edges = leading;
}

static void emit_stubs(struct generator *generator, uint32_t index) {
    struct assembler *assembler = &generator->assembler;
    const struct step *step = step_at(generator, index);
    if (has_stub(step) && (step->destination == NO_INDEX ||
                           generator->leading_edges[step->destination] != step->leaving_edge)) {
        assembler_bind(assembler, generator->edge_labels + step->leaving_edge);
        emit_taken(generator, step, true);
    }
    if (step->gate && generator->leading_edges[index] != step->gate_edge) {
        emit_gate(generator, step);
        emit_jump(assembler, CONDITION_ALWAYS, index);
    }
}

// A stray that enters at a branch brings flags that the comparison before it did not set.
static uint32_t emit_entrance(struct generator *generator, uint32_t index) {
    struct assembler *assembler = &generator->assembler;
    const struct step *step = step_at(generator, index);
    if (!repeatable_comparison(step) ||
        (step->next != NO_INDEX && !step_at(generator, step->next)->live_flags &&
         (step->destination == NO_INDEX || !step_at(generator, step->destination)->live_flags)))
        return index;
    uint32_t entrance = assembler_new_labels(assembler, 2), taken = entrance + 1;
    assembler_bind(assembler, entrance);
    assembler_alias(assembler, step->address, 0);
    assembler_mark(assembler, index, NO_INDEX);
    emit_jump(assembler, step->condition, taken);
    emit_edge(generator, step->next_edge, false);
    emit_goto(assembler, step->next, step->address + step->size);
    assembler_bind(assembler, taken);
    emit_taken(generator, step, false);
    return entrance;
}

static void emit_dispatch(struct generator *generator) {
    uint32_t *entrances = allocate_zeroed(generator->flow->steps.count, sizeof *entrances);
    for (uint32_t index = 0; index < generator->flow->steps.count; index++)
        entrances[index] = emit_entrance(generator, index);
    dispatch_emit_shared(&generator->assembler, &generator->dispatch, entrances);
    free(entrances);
}

static void list_patches(const struct generator *generator, const gate_array *gates) {
    struct counting_copy *copy = generator->assembler.copy;
    for (size_t index = gates->count; index--;) {
        uint64_t jump = gates->items[index].jump;
        const struct step *step = step_at(generator, gates->items[index].step);
        uint32_t offset =
            generator->assembler.labels.items[generator->edge_labels + step->gate_edge];
        ARRAY_PUSH(copy->patches,
                   (struct copy_patch){jump, step->address, (int32_t)offset, LONG_SIZE});
        int32_t distance = (int32_t)(jump - step->gate - SHORT_SIZE);
        if (jump != step->gate)
            ARRAY_PUSH(copy->patches,
                       (struct copy_patch){step->gate, step->address, distance, SHORT_SIZE});
    }
}

void generate_copy(struct counting_copy *copy, const gate_array *gates) {
    struct flow *flow = copy->flow;
    struct generator generator = {.assembler = {.copy = copy, .flow = flow}, .flow = flow};
    struct assembler *assembler = &generator.assembler;
    assembler_new_labels(assembler, flow->steps.count);
    generator.edge_labels = assembler_new_labels(assembler, flow->edges.count);
    generator.attach_labels = assembler_new_labels(assembler, 2 * flow->edges.count);
    generator.attach_pointer = assembler_new_labels(assembler, 1);
    generator.dispatch = dispatch_begin(assembler);
    choose_leading_edges(&generator);

    for (uint32_t index = 0; index < flow->steps.count; index++)
        emit_in_order(&generator, index);
    for (uint32_t index = 0; index < flow->steps.count; index++)
        emit_stubs(&generator, index);
    ARRAY_EACH (gate, *gates)
        emit_attach(&generator, step_at(&generator, gate->step));
    if (flow->rows.count)
        emit_dispatch(&generator);
    emit_alignment(assembler, WORD);
    assembler_bind(assembler, generator.attach_pointer);
    emit_fixup(assembler, COPY_FIXUP_ATTACH);

    list_patches(&generator, gates);
    assembler_finish(assembler);
    free(generator.leading_edges);
}
