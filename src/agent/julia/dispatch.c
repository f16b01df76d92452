// Every dynamic call, with the types of its arguments and the specialization that they select.
#include "agent/julia/hooks.h"
#include "agent/julia/objects.h"
#include "agent/julia/parts.h"
#include "agent/julia/print.h"
#include "agent/names.h"
#include "agent/runtime_spans.h"

enum {
    MAX_LOOKED_UP = 128
};

struct call {
    julia_value function;
    const julia_value *arguments;
    uint32_t count;
};

static julia_value (*apply_generic)(julia_value function, const julia_value *arguments,
                                    uint32_t count);
static julia_value (*look_up_method)(const julia_value *values, size_t count, size_t world);
static size_t (*current_world)(void);

// Julia dispatches on which type an argument is, if it is one. A type that no cache holds can be
// collected and its address used again, so its first field goes into the key too.
static inline uint64_t mix_value(uint64_t key, julia_value value) {
    uintptr_t tag = julia_tag(value);
    if (__builtin_expect(tag < JULIA_SMALL_TAGS && julia_is_type(value), 0))
        return call_stack_mix(key + (value == julia.types.bottom ? 0 : *(const uintptr_t *)value),
                              (uintptr_t)value);
    return call_stack_mix(key, tag);
}

// The runtime is about to make the same look-up, and will find it in its cache.
static const char *print_target(struct julia_text *text, struct call call) {
    julia_value values[MAX_LOOKED_UP];
    julia_text_clear(text);
    if (!look_up_method || call.count >= MAX_LOOKED_UP)
        return "";
    values[0] = call.function;
    for (size_t index = 0; index < call.count; index++)
        values[index + 1] = call.arguments[index];
    julia_value instance = look_up_method(values, call.count + 1, current_world());
    return julia_is(instance, julia.types.method_instance) ? julia_print_instance(text, instance)
                                                           : "no method";
}

// The look-up may allocate and run finalizers, which come through the hooks, so the stack is taken
// and the number chosen after it.
__attribute__((noinline)) static void define(struct thread *thread, struct call call, uint64_t key,
                                             const void *hook_frame) {
    struct julia_text target_text, signature;
    const char *target = print_target(&target_text, call);
    julia_print_call(julia_text_clear(&signature), call.function, call.arguments, call.count);
    uint32_t number, label = names_number(thread, signature.letters, WIRE_NO_NAME);
    repeats_find(&thread->repeats, WIRE_FIRST_DISPATCH, key, &number);
    uint64_t fields[] = {number, label, names_number(thread, target, label)};
    thread_take_stack(thread, hook_frame);
    if (thread_write_with_stack(thread, RECORD_DISPATCH_PATTERN, agent_stamp_after(), fields, 3)) {
        thread->repeats.keys[number] = key;
        repeats_write(&thread->repeats, &thread->events, number);
    }
}

__attribute__((noinline)) static void record(struct thread *thread, julia_value function,
                                             const julia_value *arguments, uint32_t count,
                                             const void *hook_frame) {
    if (__builtin_expect(thread->tracked.untyped_address != 0, 0))
        julia_objects_catch_up(thread, thread);
    // The same types may select another method once the world has moved on.
    uint64_t key = mix_value(call_stack_mix(count, current_world() << 32), function);
    for (size_t index = 0; index < count; index++)
        key = mix_value(key, arguments[index]);
    uint64_t stack = thread_take_stack(thread, hook_frame);
    key = stack ? call_stack_mix(key, stack) : 0;
    uint32_t number;
    if (repeats_find(&thread->repeats, WIRE_FIRST_DISPATCH, key, &number))
        repeats_write(&thread->repeats, &thread->events, number);
    else
        define(thread, (struct call){function, arguments, count}, key, hook_frame);
}

// It must end in a jump: Julia's cache of calls is keyed on the return address, and a wrapper that
// gave all calls the same one would make them nine times slower.
HOOK static julia_value hook_apply_generic(julia_value function, const julia_value *arguments,
                                           uint32_t count) {
    struct thread *thread = julia_hook_thread();
    if (thread)
        record(thread, function, arguments, count, __builtin_frame_address(0));
    return apply_generic(function, arguments, count);
}

static void start(void) {
    const char *feature = "dynamic dispatch";
    current_world = julia_require(JULIA_RUNTIME, "ijl_get_tls_world_age", WIRE_DISPATCH, feature);
    look_up_method = julia_require(JULIA_RUNTIME, "ijl_method_lookup jl_method_lookup",
                                   WIRE_DISPATCH, "the targets of dynamic calls");
    if (current_world && julia_hook(JULIA_RUNTIME, "ijl_apply_generic", hook_apply_generic,
                                    &apply_generic, WIRE_DISPATCH, feature))
        runtime_offers(WIRE_DISPATCH);
}

const struct julia_part julia_dispatch_part = {WIRE_DISPATCH, NULL, start};
