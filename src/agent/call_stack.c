#include "agent/call_stack.h"

#include "agent/function_stubs.h"

_Alignas(64) _Atomic uint64_t call_stack_epoch;

enum {
    INNERMOST_FRAMES = 64
};

// The outer frames that a walk kept from the previous stack, and how many it added in `walked`.
struct stack_change {
    uint32_t kept, added;
};

static inline uint64_t difference(const struct stack_check *check) {
    return *check->place ^ check->value;
}

// The first check of a range that fails, or else its end.
static inline size_t first_failure(const struct stack_check *checks, size_t index, size_t end) {
    for (; index + CHECKS_AT_ONCE <= end; index += CHECKS_AT_ONCE) {
        const struct stack_check *check = checks + index;
        if (difference(check) | difference(check + 1) | difference(check + 2) |
            difference(check + 3))
            break;
    }
    while (index < end && !difference(checks + index))
        index++;
    return index < end ? index : end;
}

// Extends the caller's path by a frame, and checks the rbp that the frame saved if that matters.
static inline void extend_path(struct remembered_frame *frame, struct stack_check *checks,
                               uint32_t *check_count, const volatile struct call_frame *walked) {
    struct frame_path *path = &frame->path;
    packed_rule rule = walked->rule;
    uint64_t rbp_offset = rule_rbp_offset(rule);
    if (path->needs_rbp && rbp_offset)
        checks[(*check_count)++] = (struct stack_check){
            (const uint64_t *)(frame[-1].stack_pointer - rbp_offset), frame[-1].rbp};
    if (rule & RULE_IS_NAMED)
        path->first_check = (uint16_t)*check_count;
    path->needs_rbp = (rule_kind(rule) == RULE_FROM_RBP) | (!rbp_offset & path->needs_rbp);
    path->may_change |= (rule & RULE_MAY_CHANGE) != 0;
    frame->rbp = walked->rbp;
}

// Copies field by field, since a wider load would wait for the walk's narrow stores. Returns the
// hash.
static uint64_t remember(struct call_stack *stack, struct stack_change change) {
    struct remembered_frame *frame = stack->frames + change.kept;
    uint64_t hash = change.kept ? frame[-1].hash : call_stack_mix(0, stack->generation);
    uint32_t check_count = change.kept ? frame[-1].check_count : 0;
    struct frame_path path = change.kept ? frame[-1].path : (struct frame_path){0};
    for (const volatile struct call_frame *walked = stack->walked + change.added;
         walked-- > stack->walked; frame++) {
        frame->path = path;
        if (walked->rule & (RULE_FROM_RBP | RULE_IS_NAMED | RULE_MAY_CHANGE) || path.needs_rbp) {
            extend_path(frame, stack->checks, &check_count, walked);
            path = frame->path;
        }
        uint64_t stack_pointer = walked->stack_pointer, return_address = walked->return_address;
        stack->checks[check_count++] =
            (struct stack_check){(const uint64_t *)stack_pointer - 1, return_address};
        frame->stack_pointer = stack_pointer;
        frame->return_address = return_address;
        frame->hash = hash = call_stack_mix(hash, return_address);
        frame->check_count = check_count;
    }
    stack->depth = change.kept + change.added;
    stack->general_count = 0;
    stack->may_change = path.may_change;
    if (stack->sent > change.kept)
        stack->sent = change.kept;
    return hash;
}

static inline bool step(struct call_frame *frame, uint64_t stack_top) {
    // In code with frame pointers this branch is predicted, and the next load need not wait for the
    // rule.
    if (frame->rule % RULE_IS_NAMED == RULE_FRAME_POINTER) {
        const uint64_t *saved = (const uint64_t *)frame->rbp;
        if (frame->rbp < frame->stack_pointer || frame->rbp > stack_top - 2 * sizeof *saved)
            return false;
        frame->stack_pointer = (uint64_t)(saved + 2);
        frame->return_address = saved[1];
        frame->rbp = saved[0];
        return true;
    }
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

static bool walk(struct call_stack *stack, struct call_frame frame, bool trusts_anchors,
                 struct stack_change *change) {
    const struct remembered_frame *root = stack->frames,
                                  *end = root + stack->depth; // of the candidates
    struct call_frame *walked = stack->walked;
    size_t checked_from = SIZE_MAX; // the candidates have passed the checks from this one on
    uint64_t stack_top = stack->top;
    for (;;) {
        while (end > root && end[-1].stack_pointer < frame.stack_pointer)
            end--;
        if (end > root && end[-1].return_address == frame.return_address &&
            end[-1].stack_pointer == frame.stack_pointer &&
            (!end[-1].path.needs_rbp || end[-1].rbp == frame.rbp)) {
            size_t first = trusts_anchors ? end[-1].path.first_check : 0;
            if (first >= checked_from)
                break;
            size_t passed = first_failure(stack->checks, first, end[-1].check_count);
            if (passed == end[-1].check_count)
                break;
            // The frames from there inward were reached by another path.
            while (end > root && end[-1].check_count > passed)
                end--;
            checked_from = first;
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
    if (count >= WIRE_MAX_FRAMES - 1)
        stack->too_deep = registers.values[CFI_RSP] + (stack->top - registers.values[CFI_RSP]) / 16;
}

// A recursion that is deeper than any stack may be would cost a walk of all its frames, and as much
// of the ring, for each call. This keeps only the innermost.
__attribute__((noinline)) static uint64_t take_innermost(struct call_stack *stack,
                                                         struct call_frame frame) {
    uint64_t *frames = stack->unwinder.frames, hash = stack->generation;
    size_t count = 0;
    stack->may_change = false;
    do {
        frames[count++] = function_stubs_original(frame.return_address) - 1;
        hash = call_stack_mix(hash, frame.return_address);
        frame.rule = rules_find(&stack->rules, frame.return_address);
        stack->may_change |= (frame.rule & RULE_MAY_CHANGE) != 0;
    } while (count < INNERMOST_FRAMES && rule_kind(frame.rule) != RULE_GENERAL &&
             rule_kind(frame.rule) != RULE_ROOT && step(&frame, stack->top));
    frames[count++] = WIRE_FRAME_TRUNCATED;
    call_stack_forget(stack);
    stack->general_count = count;
    return hash;
}

__attribute__((noinline)) static void
find_stack(struct call_stack *stack, struct stack_bounds *bounds, uint64_t stack_pointer) {
    struct stack_bounds found = stack_bounds_around(bounds, stack_pointer);
    // Another task's stack may be gone, so its frames cannot be checked.
    if (found.high != stack->top) {
        call_stack_forget(stack);
        stack->too_deep = 0;
        stack->hot.era++;
    }
    stack->low = found.low;
    stack->top = found.high;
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
        stack->hot.era++;
        call_stack_forget(stack);
    }
    uint64_t epoch = atomic_load_explicit(&call_stack_epoch, memory_order_relaxed);
    bool is_same_epoch = epoch == stack->epoch;
    if (!is_same_epoch || frame.stack_pointer - stack->low >= stack->top - stack->low) {
        stack->epoch = epoch;
        find_stack(stack, bounds, frame.stack_pointer);
    }
    if (__builtin_expect(stack->too_deep != 0, 0)) {
        if (stack->top && frame.stack_pointer < stack->too_deep)
            return take_innermost(stack, frame);
        stack->too_deep = 0;
    }
    struct stack_change change;
    if (!stack->top || !walk(stack, frame, is_same_epoch, &change)) {
        take_generally(stack, bounds, function_stubs_original(frame.return_address));
        return 0;
    }
    return remember(stack, change);
}

void call_stack_add_hot(struct call_stack *stack, const uint64_t *hook_frame, uint64_t hash) {
    if (!stack->depth)
        return;
    const struct remembered_frame *innermost = &stack->frames[stack->depth - 1];
    size_t count = innermost->check_count;
    if (innermost->path.needs_rbp)
        stack->checks[count++] = (struct stack_check){hook_frame, innermost->rbp};
    hot_stacks_add(&stack->hot, hook_frame, hash, stack->checks, count);
}

void call_stack_send(struct call_stack *stack, uint64_t *words) {
    for (size_t index = 0; index < stack->general_count; index++)
        words[index] = stack->unwinder.frames[index];
    for (size_t index = stack->depth; index > stack->sent; index--)
        *words++ = function_stubs_original(stack->frames[index - 1].return_address) - 1;
    stack->sent = stack->depth;
}
