// The objects that Julia takes from malloc. The heap's hooks see the block and its free; the report
// of the allocation, which follows, gives the type.
#include "agent/julia/hooks.h"
#include "agent/julia/library.h"
#include "agent/julia/objects.h"
#include "agent/julia/print.h"
#include "agent/tracked.h"

_Thread_local struct julia_blocks julia_blocks;

static int (*resize_buffer)(julia_value array, size_t length);

static void write_block(struct thread *thread, struct heap_block block, uintptr_t tag,
                        const void *hook_frame) {
    struct julia_text text;
    julia_objects_catch_up(thread, thread);
    uint64_t key = thread_take_stack(thread, hook_frame);
    key = key ? call_stack_mix(call_stack_mix(key, tag), block.requested) + block.allocated : 0;
    uint32_t number;
    if (repeats_find(&thread->repeats, WIRE_FIRST_OBJECT, key, &number) ||
        tracked_define(thread, number, key, tag ? julia_print_tag(&text, tag) : "malloc",
                       block.requested, block.allocated))
        RING_WRITE(&thread->events, RECORD_OBJECT_BLOCK, number, block.address);
}

// From 1.12 on, @allocated counts a block that has no header with malloc's rounding.
static struct heap_block as_counted(struct heap_block block) {
    block.requested = julia.minor_version >= 12 ? block.allocated : block.requested;
    return block;
}

// Memory that a library such as GMP has the collector count. It has no type, and no report.
static void own_counted(struct thread *thread, struct heap_block block, const void *frame) {
    write_block(thread, as_counted(block), 0, frame);
}

static void own_reported(struct thread *thread, struct heap_block block, const void *frame) {
    if (julia_blocks.fresh.address)
        own_counted(thread, julia_blocks.fresh, frame);
    julia_blocks.fresh = block;
}

bool julia_blocks_report(struct thread *thread, julia_value value, uintptr_t tag,
                         const void *hook_frame) {
    struct heap_block fresh = julia_blocks.fresh, buffer = julia_blocks.buffer;
    bool is_fresh = (uintptr_t)value - fresh.address < fresh.requested;
    julia_blocks.fresh.address = julia_blocks.buffer.address = 0;
    // A new array's buffer is allocated just before the array.
    if (buffer.address)
        write_block(thread, as_counted(buffer), tag, hook_frame);
    if (!fresh.address)
        return false;
    if (!is_fresh)
        own_counted(thread, fresh, hook_frame);
    else if (tag != julia_buffer_tag)
        write_block(thread, fresh, tag, hook_frame);
    else if (julia_blocks.resized_type || (uintptr_t)value != fresh.address)
        write_block(thread, fresh, julia_blocks.resized_type ? julia_blocks.resized_type : tag,
                    hook_frame);
    else
        julia_blocks.buffer = fresh;
    return is_fresh;
}

// Before 1.11 an array replaces its buffer to grow.
HOOK static int hook_resize_buffer(julia_value array, size_t length) {
    julia_blocks.resized_type = julia_tag(array);
    int is_new = resize_buffer(array, length);
    julia_blocks.resized_type = 0;
    return is_new;
}

// Tells the recorder that the dead blocks are freed, so that the rest have survived.
static void after_collection(int is_full) {
    (void)is_full;
    struct thread *thread = julia_hook_thread();
    if (thread)
        ring_write(&thread->events, RECORD_SWEEP_END, 0, NULL, 0, NULL, 0);
}

static void add_owners(const char *const *names, heap_owner *owner) {
    for (; *names; names++)
        heap_owners_add(julia_symbol(JULIA_RUNTIME, *names), owner);
}

// The pages of small objects, and the stacks of tasks.
void julia_blocks_load(void) {
    add_owners((const char *const[]){"jl_gc_try_alloc_pages", "jl_gc_alloc_page",
                                     "ijl_malloc_stack", NULL},
               NULL);
}

// Which of these call malloc depends on the version and on what its C compiler inlined.
void julia_blocks_start(void) {
    add_owners((const char *const[]){"jl_gc_alloc_", "jl_gc_alloc", "ijl_gc_big_alloc",
                                     "jl_gc_big_alloc_noinline", "jl_gc_big_alloc_inner",
                                     "ijl_alloc_string", "jl_gc_realloc_string",
                                     "ijl_gc_managed_malloc", "ijl_gc_managed_realloc", NULL},
               own_reported);
    add_owners((const char *const[]){"ijl_gc_counted_malloc", "ijl_gc_counted_calloc",
                                     "ijl_gc_counted_realloc_with_old_size", NULL},
               own_counted);
    if (julia.minor_version < 11)
        julia_hook(JULIA_RUNTIME, "array_resize_buffer", hook_resize_buffer, &resize_buffer,
                   WIRE_OBJECTS, "the types of arrays that grow");
    void (*set_callback)(void (*)(int), int) =
        julia_require(JULIA_RUNTIME, "ijl_gc_set_cb_post_gc", WIRE_OBJECTS,
                      "which large objects survive a collection");
    if (set_callback)
        set_callback(after_collection, true);
}
