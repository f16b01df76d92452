#include "agent/heap.h"

#include "agent/heap_patterns.h"

_Thread_local struct heap_calls heap_calls;
size_t (*heap_usable_size)(void *block);
bool heap_is_glibc;

static size_t allocated_size(uintptr_t block, size_t requested) {
    if (heap_is_glibc)
        return heap_glibc_size(block);
    return heap_usable_size ? heap_usable_size((void *)block) : requested;
}

// Whether --delay is over. Once it is, this reads no clock.
static bool has_begun(void) {
    static _Atomic bool is_over;
    if (__builtin_expect(atomic_load_explicit(&is_over, memory_order_relaxed), 1))
        return true;
    if (agent_stamp() < agent_settings.first_stamp)
        return false;
    is_over = true;
    return true;
}

void heap_record_allocation(enum record_type type, uintptr_t block, size_t size,
                            const void *frame) {
    size = heap_take_size(size);
    struct thread *thread = block ? thread_current() : NULL;
    if (!thread)
        return;
    struct heap_block sized = {block, size, allocated_size(block, size)};
    const struct owned_function *caller = heap_owners_find(frame);
    bool is_owned = caller && caller->owner;
    if (is_owned || !(agent_settings.flags & WIRE_HEAP) || !has_begun() ||
        atomic_load_explicit(&agent_pauses, memory_order_relaxed)) {
        if (type == RECORD_RESIZED)
            heap_record_mark(RECORD_RESIZE_END, 0, true);
        if (is_owned)
            caller->owner(thread, sized, frame);
        return;
    }
    heap_patterns_write(thread, type, sized, frame);
}

void heap_record_mark(enum record_type type, uintptr_t block, bool flag) {
    struct thread *thread = thread_current();
    if (!thread || !has_begun())
        return;
    uint64_t stamp = agent_stamp_after();
    // At a thread's end libc frees what its cache holds, which the program has freed already.
    flag |= type == RECORD_FREE &&
            atomic_load_explicit(&thread->use, memory_order_relaxed) == THREAD_EXITING;
    if (type == RECORD_FREE && !flag && ring_is_quick(block))
        ring_write_quick(&thread->events, RECORD_QUICK_FREE, block, stamp);
    else
        ring_write_at(&thread->events, type, flag, stamp, &block, 1);
}

bool heap_recover(const void *frame) {
    struct thread *thread = agent_is_recording() ? thread_own : NULL;
    // A handler on another stack may be anywhere, and will return.
    uint64_t outer = (uint64_t)heap_calls.is_inside;
    if (!thread || !stack_bounds_include(&thread->bounds, (uint64_t)frame) ||
        !stack_bounds_include(&thread->bounds, outer) ||
        ((uint64_t)frame < outer && heap_calls.is_inside[1] == heap_calls.return_address))
        return false;
    heap_calls.is_inside = NULL;
    thread->events.head = thread->events.shared->head;
    thread->events.limit = 0;
    call_stack_forget(&thread->stack);
    agent_process.header->lost_records++;
    return true;
}
