#include "agent/call_stack.h"

#include "agent/function_stubs.h"

// The outer frames that a walk kept from the previous stack, and how many it added in `walked`.
struct stack_change {
    uint32_t kept, added;
};

// How many frames, from the root, still hold as far as the words on the stack tell. It is `depth`
// if all do, and otherwise less: the frames from that one inward were reached by another path.
static size_t frames_unchanged(const struct call_stack *stack, size_t depth) {
    const struct remembered_frame *caller = stack->frames;
    for (const struct remembered_frame *last = caller + depth - 1; caller < last; caller++) {
        size_t slot = caller[1].caller_rbp_slot;
        if (caller->stack_pointer[-1] != caller->return_address ||
            (slot && *(caller->stack_pointer - slot) != caller->rbp))
            break;
    }
    return (size_t)(caller - stack->frames) + 1;
}

// Copies field by field, since a wider load would wait for the walk's narrow stores. Returns the
// hash.
static uint64_t remember(struct call_stack *stack, struct stack_change change) {
    struct remembered_frame *frame = stack->frames + change.kept;
    uint64_t hash = change.kept ? frame[-1].hash : call_stack_mix(0, stack->generation);
    bool needs_rbp = change.kept && frame[-1].needs_rbp;
    for (size_t index = change.added; index--; frame++) {
        const volatile struct call_frame *walked = &stack->walked[index];
        packed_rule rule = walked->rule;
        uint64_t return_address = walked->return_address;
        uint32_t slot = (uint32_t)(rule_rbp_offset(rule) / 8);
        frame->stack_pointer = (const uint64_t *)walked->stack_pointer;
        frame->return_address = return_address;
        frame->rbp = walked->rbp;
        frame->hash = hash = call_stack_mix(hash, return_address);
        frame->caller_rbp_slot = needs_rbp ? slot : 0;
        frame->needs_rbp = needs_rbp = (rule_kind(rule) == RULE_FROM_RBP) | (!slot & needs_rbp);
    }
    stack->depth = change.kept + change.added;
    stack->general_count = 0;
    if (stack->sent > change.kept)
        stack->sent = change.kept;
    return hash;
}

static bool step(struct call_frame *frame, uint64_t stack_top) {
    uint64_t base = rule_kind(frame->rule) == RULE_FROM_RBP ? frame->rbp : frame->stack_pointer;
    uint64_t cfa = base + rule_cfa_offset(frame->rule);
    uint64_t rbp_offset = rule_rbp_offset(frame->rule);
    // A packed rule's slots lie above its base, so these bounds cover every read.
    if (base < frame->stack_pointer || base > stack_top || cfa > stack_top)
        return false;
    uint64_t saved_rbp = *(const uint64_t *)(cfa - (rbp_offset | !rbp_offset << 3));
    frame->stack_pointer = cfa;
    frame->return_address = ((const uint64_t *)cfa)[-1];
    frame->rbp = rbp_offset ? saved_rbp : frame->rbp;
    return true;
}

static bool walk(struct call_stack *stack, uint64_t stack_top, struct call_frame frame,
                 struct stack_change *change) {
    const struct remembered_frame *root = stack->frames,
                                  *end = root + stack->depth; // of the candidates
    struct call_frame *walked = stack->walked;
    bool is_checked = false;
    for (;;) {
        while (end > root && (uint64_t)end[-1].stack_pointer < frame.stack_pointer)
            end--;
        if (end > root && end[-1].return_address == frame.return_address &&
            (uint64_t)end[-1].stack_pointer == frame.stack_pointer &&
            (!end[-1].needs_rbp || end[-1].rbp == frame.rbp)) {
            const struct remembered_frame *unchanged =
                is_checked ? end : root + frames_unchanged(stack, (size_t)(end - root));
            if (unchanged == end)
                break;
            end = unchanged;
            is_checked = true;
        }
        frame.rule = rules_find(&stack->rules, frame.return_address);
        *walked++ = frame;
        if (rule_kind(frame.rule) == RULE_ROOT) {
            end = root;
            break;
        }
        if (rule_kind(frame.rule) == RULE_GENERAL || walked == stack->walked + WIRE_MAX_FRAMES ||
            !step(&frame, stack_top))
            return false;
    }
    *change = (struct stack_change){(uint32_t)(end - root), (uint32_t)(walked - stack->walked)};
    return change->kept + change->added < WIRE_MAX_FRAMES;
}

// The general unwinder may need any callee-saved register, and only the agent's own frames know
// where the program's are now. So it starts here, and those frames are dropped afterwards.
__attribute__((noinline)) static void
take_generally(struct call_stack *stack, struct stack_bounds *bounds, uint64_t return_address) {
    struct unwind_registers registers = {0};
    __asm__ volatile("lea 0(%%rip), %%rax\n"
                     "mov %%rax, 8*16(%0)\n mov %%rsp, 8*7(%0)\n mov %%rbp, 8*6(%0)\n"
                     "mov %%rbx, 8*3(%0)\n mov %%r12, 8*12(%0)\n mov %%r13, 8*13(%0)\n"
                     "mov %%r14, 8*14(%0)\n mov %%r15, 8*15(%0)"
                     :
                     : "D"(registers.values)
                     : "rax", "memory");
    uint64_t *frames = stack->unwinder.frames;
    size_t count = unwinder_run(&stack->unwinder, bounds, &registers), own = 0;
    while (own < count - 1 && frames[own] != return_address - 1 && frames[own] != return_address)
        own++;
    for (size_t index = own; index < count; index++)
        frames[index - own] = frames[index];
    call_stack_forget(stack);
    stack->general_count = count - own;
}

uint64_t call_stack_take(struct call_stack *stack, struct stack_bounds *bounds,
                         const uint64_t *hook_frame) {
    struct call_frame frame = {.stack_pointer = (uint64_t)(hook_frame + 2),
                               .return_address = hook_frame[1],
                               .rbp = hook_frame[0]};
    uint32_t generation = atomic_load_explicit(&unwinder_generation, memory_order_relaxed);
    if (stack->generation != generation) {
        if (stack->generation)
            stack->rules = (struct recent_rules){0};
        stack->generation = generation;
        call_stack_forget(stack);
    }
    uint64_t top = stack_bounds_top(bounds, frame.stack_pointer);
    // Another task's stack may be gone, so its frames cannot be checked.
    if (top != stack->top) {
        stack->top = top;
        call_stack_forget(stack);
    }
    struct stack_change change;
    if (!top || !walk(stack, top, frame, &change)) {
        take_generally(stack, bounds, function_stubs_original(frame.return_address));
        return 0;
    }
    return remember(stack, change);
}

void call_stack_send(struct call_stack *stack, uint64_t *words) {
    for (size_t index = 0; index < stack->general_count; index++)
        words[index] = stack->unwinder.frames[index];
    for (size_t index = stack->depth; index > stack->sent; index--)
        *words++ = function_stubs_original(stack->frames[index - 1].return_address) - 1;
    stack->sent = stack->depth;
}
