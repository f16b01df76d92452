#include "agent/heap.h"

#include "agent/heap_owners.h"
#include "agent/thread.h"

_Thread_local struct heap_calls heap_calls;
size_t (*heap_usable_size)(void *block);

static bool is_quick(uintptr_t block) {
    return block >> WIRE_QUICK_ADDRESS_BITS == 0;
}

void heap_record_allocation(enum record_type type, uintptr_t block, size_t size,
                            const void *frame) {
    if (heap_calls.has_exact_size)
        size = heap_calls.exact_size;
    heap_calls.has_exact_size = heap_calls.is_inside_new = false;
    struct thread *thread = block ? thread_current() : NULL;
    uint64_t stamp = agent_stamp_after();
    if (!thread)
        return;
    size_t allocated = heap_usable_size ? heap_usable_size((void *)block) : size;
    const struct owned_function *caller = heap_owners_find(frame);
    bool is_owned = caller && caller->owner;
    if (is_owned || !(agent_settings.flags & WIRE_HEAP) || !agent_records_costs(stamp)) {
        if (type == RECORD_RESIZED)
            heap_record_mark(RECORD_RESIZE_END, 0, true);
        if (is_owned)
            caller->owner(thread, (struct heap_block){block, size, allocated}, frame);
        return;
    }
    uint64_t stack = thread_take_stack(thread, frame);
    if (thread->stack.rules.has_met_changing_code && !thread->pinned_stack)
        stack = 0;
    // Two patterns with the same 64 bits would be taken for one: about once in 10^15 allocations.
    uint64_t hash = call_stack_mix(stack, size) + allocated * (2 * WIRE_PATTERN_COUNT + 1);
    size_t pattern = stack ? hash % WIRE_PATTERN_COUNT : WIRE_PATTERN_COUNT;
    if (stack && thread->patterns[pattern] == hash && type == RECORD_ALLOCATE && is_quick(block)) {
        ring_write_quick(&thread->events, RECORD_QUICK_ALLOCATE + pattern, block, stamp);
        return;
    }
    uint64_t fields[] = {block, size, allocated, pattern};
    if (thread_write_with_stack(thread, type, stamp, fields, 4) && stack)
        thread->patterns[pattern] = hash;
}

void heap_record_mark(enum record_type type, uintptr_t block, bool flag) {
    struct thread *thread = thread_current();
    uint64_t stamp = agent_stamp_after();
    if (!thread || stamp < agent_settings.first_stamp)
        return;
    // At a thread's end libc frees what its cache holds, which the program has freed already.
    flag |= type == RECORD_FREE &&
            atomic_load_explicit(&thread->use, memory_order_relaxed) == THREAD_EXITING;
    if (type == RECORD_FREE && !flag && is_quick(block)) {
        ring_write_quick(&thread->events, RECORD_QUICK_FREE, block, stamp);
        return;
    }
    struct wire_record *record = ring_reserve(&thread->events, type, 1, flag, stamp);
    if (!record)
        return;
    record->words[0] = block;
    ring_publish(&thread->events);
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
