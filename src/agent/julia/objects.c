// Every allocation of Julia's collector, through the call that feeds Profile.Allocs, and its end,
// from the mark bits.
#include "agent/julia/objects.h"

#include "agent/julia/hooks.h"
#include "agent/julia/parts.h"
#include "agent/julia/print.h"
#include "agent/runtime_spans.h"
#include "agent/tracked.h"

enum {
    HEADER_SIZE = 8,
    ALIGNMENT = 16,
    OLDEST_BUFFER_TAG = 0x4eadc000,
};

uintptr_t julia_buffer_tag = OLDEST_BUFFER_TAG;

static void (*record_to_profile)(julia_value value, size_t size, uintptr_t tag);
static void (*start_profile)(double rate);
static void (*sweep_stack_pools)(void *thread_state);
static volatile int *was_sweep_full;
static bool is_julia_profiling;
static struct symbol size_classes, pool_entry;
static julia_value string_type;

const char *julia_print_tag(struct julia_text *text, uintptr_t tag) {
    julia_text_clear(text);
    if (tag == julia_buffer_tag)
        return julia_print_text(text, "buffer");
    julia_value type = tag == JULIA_UNKNOWN_TAG ? NULL : julia_type_of_tag(tag);
    return type ? julia_print_type(text, type) : julia_print_text(text, "[unknown]");
}

// The cell that the object fills, which is what @allocated counts. Generated code reports that
// size, and the runtime that of the contents.
static size_t cell_size(size_t size, uintptr_t tag, const uintptr_t *hook_frame) {
    if (hook_frame[1] - (uintptr_t)pool_entry.address < pool_entry.size)
        return size;
    size += HEADER_SIZE;
    // Before 1.11 a string is reported without its length and its final zero, and is not aligned.
    if (julia.minor_version < 11 && tag != julia_buffer_tag &&
        julia_type_of_tag(tag) == string_type)
        size += sizeof(size_t) + 1;
    else if (size > HEADER_SIZE)
        size = (size + ALIGNMENT - 1) & -(size_t)ALIGNMENT;
    const int *classes = size_classes.address;
    for (size_t index = 0; index < size_classes.size / sizeof *classes; index++)
        if ((size_t)classes[index] >= size)
            return (size_t)classes[index];
    return size;
}

void julia_objects_catch_up(struct thread *thread, struct thread *owner) {
    struct julia_text text;
    uintptr_t address = owner->tracked.untyped_address;
    owner->tracked.untyped_address = 0;
    if (address)
        tracked_set_type(thread, owner, owner->tracked.untyped_number,
                         julia_print_tag(&text, julia_tag((julia_value)address)), address);
}

// The header of an object of unknown type is written just after the hook returns. Later objects
// from the same instruction are taken to have the same type. False if the object is not to be added
// now.
__attribute__((noinline)) static bool define(struct thread *thread, uint32_t number, uint64_t key,
                                             julia_value value, size_t size, uintptr_t tag) {
    struct julia_text text;
    const char *type = tag == JULIA_UNKNOWN_TAG ? NULL : julia_print_tag(&text, tag);
    if (!tracked_define(thread, number, key, type, size, size))
        return false;
    thread->tracked.untyped_address = type ? 0 : (uintptr_t)value;
    thread->tracked.untyped_number = number;
    return type;
}

// Where generated code called the allocator, which keeps a frame pointer.
static uintptr_t allocating_instruction(const uintptr_t *hook_frame) {
    const uintptr_t *outer = (const uintptr_t *)hook_frame[0];
    return outer > hook_frame && outer < hook_frame + 64 ? outer[1] : 0;
}

__attribute__((noinline)) static void record(struct thread *thread, julia_value value, size_t size,
                                             uintptr_t tag, const uintptr_t *hook_frame) {
    if (__builtin_expect(thread->tracked.untyped_address != 0, 0))
        julia_objects_catch_up(thread, thread);
    if (__builtin_expect((julia_blocks.fresh.address | julia_blocks.buffer.address) != 0, 0) &&
        julia_blocks_report(thread, value, tag, hook_frame))
        return;
    uintptr_t type = tag;
    if (tag == julia_buffer_tag && julia_blocks.resized_type)
        type = julia_blocks.resized_type;
    uint64_t key = thread_take_stack(thread, hook_frame);
    // A pinned stack does not tell the callers apart, on which the size and type depend.
    if (thread->pinned_stack)
        key = call_stack_mix(key, tag == JULIA_UNKNOWN_TAG ? allocating_instruction(hook_frame)
                                                           : hook_frame[1]);
    key = key ? call_stack_mix(key, type ^ size << 48) : 0;
    uint32_t number;
    if (repeats_find(&thread->repeats, WIRE_FIRST_OBJECT, key, &number) ||
        define(thread, number, key, value, cell_size(size, tag, hook_frame), type))
        tracked_add(thread, number, (uintptr_t)value);
}

HOOK static void hook_allocation(julia_value value, size_t size, uintptr_t tag) {
    struct thread *thread = julia_hook_thread();
    if (thread)
        record(thread, value, size, tag, __builtin_frame_address(0));
    if (is_julia_profiling)
        record_to_profile(value, size, tag);
}

// The program's own use of Profile.Allocs switches the same flag.
HOOK static void hook_start_profile(double rate) {
    start_profile(rate);
    is_julia_profiling = true;
}

HOOK static void hook_stop_profile(void) {
    is_julia_profiling = false;
}

// An old object keeps its mark until a full sweep.
static wick_fate fate_of(uintptr_t address) {
    uintptr_t header = julia_header((julia_value)address);
    return !(header & JULIA_MARKED) ? WICK_DEAD : header & JULIA_OLD ? WICK_SETTLED : WICK_ALIVE;
}

__attribute__((noinline)) static void sweep(struct thread *thread) {
    for (struct thread *owner = threads_first(); owner; owner = owner->next)
        julia_objects_catch_up(thread, owner);
    tracked_sweep(thread, fate_of, !was_sweep_full || *was_sweep_full);
}

// This is called with the world stopped, after marking and before any object is swept.
HOOK static void hook_sweep(void *thread_state) {
    struct thread *thread = julia_hook_thread();
    if (thread)
        sweep(thread);
    sweep_stack_pools(thread_state);
}

static void start(void) {
    const char *feature = "allocations";
    uintptr_t (*buffer_tag)(void) = julia_symbol(JULIA_RUNTIME, "jl_get_buff_tag").address;
    julia_buffer_tag = buffer_tag ? buffer_tag() : OLDEST_BUFFER_TAG;
    string_type = julia_global("jl_string_type");
    size_classes = julia_symbol(JULIA_RUNTIME, "jl_gc_sizeclasses");
    pool_entry = julia_symbol(JULIA_RUNTIME, "ijl_gc_small_alloc ijl_gc_pool_alloc");
    was_sweep_full = julia_symbol(JULIA_RUNTIME, "prev_sweep_full").address;
    volatile int *is_profile_enabled =
        julia_require(JULIA_RUNTIME, "g_alloc_profile_enabled", WIRE_OBJECTS, feature);
    // Objects that never died would fill the memory, so each hook needs the others.
    if (!is_profile_enabled ||
        !julia_hook(JULIA_RUNTIME,
                    "jl_gc_sweep_stack_pools_and_mtarraylist_buffers sweep_stack_pools", hook_sweep,
                    &sweep_stack_pools, WIRE_OBJECTS, feature) ||
        !julia_hook(JULIA_RUNTIME, "jl_start_alloc_profile", hook_start_profile, &start_profile,
                    WIRE_OBJECTS, feature) ||
        !julia_hook(JULIA_RUNTIME, "_maybe_record_alloc_to_profile", hook_allocation,
                    &record_to_profile, WIRE_OBJECTS, feature))
        return;
    julia_hook(JULIA_RUNTIME, "jl_stop_alloc_profile", hook_stop_profile, NULL, WIRE_OBJECTS,
               "allocations after the program has used Profile.Allocs");
    julia_blocks_start();
    *is_profile_enabled = true;
    runtime_offers(WIRE_OBJECTS);
}

static void load(enum julia_library library) {
    if (library == JULIA_RUNTIME)
        julia_blocks_load();
}

const struct julia_part julia_object_part = {WIRE_OBJECTS, load, start};
