#include "agent/call_stack.h"

// The outer frames that a walk kept from the previous stack, and how many it added in `walked`.
struct stack_change {
    uint32_t kept, added;
};

// How many frames, from the root, still hold as far as the words on the stack tell. It is `depth`
// if all do, and otherwise less: the frames from that one inward were reached by another path.
static size_t frames_unchanged(const struct call_stack *stack, size_t depth) {
    const struct stack_check *checks = stack->checks;
    size_t count = stack->checks_through[depth - 1], passed = 0;
    uint64_t differences = 0;
    // In fours, so that the loop has few branches to mispredict.
    for (; passed + 4 <= count && !differences; passed += 4)
#pragma GCC unroll 4
        for (size_t index = passed; index < passed + 4; index++)
            differences |= *checks[index].address ^ checks[index].value;
    passed -= differences ? 4 : 0;
    while (passed < count && *checks[passed].address == checks[passed].value)
        passed++;
    while (stack->checks_through[depth - 1] > passed)
        depth--;
    return depth;
}

// Appends the walked frames to the remembered stack, each with what must hold for its caller to be
// the same. It copies field by field, since a wider load would wait for the walk's narrow stores.
static void remember(struct call_stack *stack, struct stack_change change) {
    size_t depth = change.kept;
    struct call_frame caller =
        depth ? stack->frames[depth - 1]
              : (struct call_frame){.hash = call_stack_mix(0, stack->generation)};
    uint32_t count = depth ? stack->checks_through[depth - 1] : 0;
    for (size_t index = change.added; index--; depth++) {
        const volatile struct call_frame *walked = &stack->walked[index];
        struct call_frame frame = {
            walked->stack_pointer, walked->return_address, walked->rbp, 0, walked->rule, false};
        frame.hash = call_stack_mix(caller.hash, frame.return_address);
        uint64_t rbp_offset = rule_rbp_offset(frame.rule);
        // Both are written, and counted only where they apply.
        stack->checks[count] = (struct stack_check){(const uint64_t *)(caller.stack_pointer - 8),
                                                    caller.return_address};
        count += depth > 0;
        stack->checks[count] =
            (struct stack_check){(const uint64_t *)(caller.stack_pointer - rbp_offset), caller.rbp};
        count += (rbp_offset != 0) & caller.needs_rbp;
        frame.needs_rbp =
            (rule_kind(frame.rule) == RULE_FROM_RBP) | (!rbp_offset & caller.needs_rbp);
        stack->checks_through[depth] = count;
        stack->frames[depth] = caller = frame;
    }
    stack->depth = depth;
    stack->general_count = 0;
    if (stack->sent > change.kept)
        stack->sent = change.kept;
}

static bool step(struct call_frame *frame, const struct stack_bounds *bounds) {
    uint64_t base = rule_kind(frame->rule) == RULE_FROM_RBP ? frame->rbp : frame->stack_pointer;
    uint64_t cfa = base + rule_cfa_offset(frame->rule);
    uint64_t rbp_offset = rule_rbp_offset(frame->rule);
    if (rule_kind(frame->rule) == RULE_GENERAL || cfa > bounds->high || cfa % 8 ||
        cfa < frame->stack_pointer + (rbp_offset ? rbp_offset : 8))
        return false;
    frame->stack_pointer = cfa;
    frame->return_address = ((const uint64_t *)cfa)[-1];
    if (rbp_offset)
        frame->rbp = *(const uint64_t *)(cfa - rbp_offset);
    return true;
}

static bool walk(struct call_stack *stack, const struct stack_bounds *bounds,
                 struct call_frame frame, struct stack_change *change) {
    size_t candidates = stack->depth, added = 0;
    bool is_checked = false;
    for (;;) {
        while (candidates && stack->frames[candidates - 1].stack_pointer < frame.stack_pointer)
            candidates--;
        const struct call_frame *old = candidates ? &stack->frames[candidates - 1] : NULL;
        if (old && old->stack_pointer == frame.stack_pointer &&
            old->return_address == frame.return_address &&
            (!old->needs_rbp || old->rbp == frame.rbp)) {
            size_t unchanged = is_checked ? candidates : frames_unchanged(stack, candidates);
            if (unchanged == candidates)
                break;
            candidates = unchanged;
            is_checked = true;
        }
        frame.rule = rules_find(&stack->rules, frame.return_address);
        stack->walked[added++] = frame;
        if (rule_kind(frame.rule) == RULE_ROOT) {
            candidates = 0;
            break;
        }
        if (added == WIRE_MAX_FRAMES || !step(&frame, bounds))
            return false;
    }
    *change = (struct stack_change){(uint32_t)candidates, (uint32_t)added};
    return candidates + added < WIRE_MAX_FRAMES;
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
    struct stack_change change;
    if (!stack_bounds_include(bounds, frame.stack_pointer) ||
        !walk(stack, bounds, frame, &change)) {
        take_generally(stack, bounds, frame.return_address);
        return 0;
    }
    remember(stack, change);
    return stack->frames[stack->depth - 1].hash;
}

void call_stack_send(struct call_stack *stack, uint64_t *words) {
    for (size_t index = 0; index < stack->general_count; index++)
        words[index] = stack->unwinder.frames[index];
    for (size_t index = stack->depth; index > stack->sent; index--)
        *words++ = stack->frames[index - 1].return_address - 1;
    stack->sent = stack->depth;
}
