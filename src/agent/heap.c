#include "agent/heap.h"

#include "agent/thread.h"

_Thread_local struct heap_calls heap_calls;
size_t (*heap_usable_size)(void *block);

void heap_record_allocation(enum record_type type, uintptr_t block, size_t size,
                            const void *frame) {
    if (heap_calls.has_exact_size)
        size = heap_calls.exact_size;
    heap_calls.has_exact_size = heap_calls.is_inside_new = false;
    struct thread *thread = block ? thread_current() : NULL;
    uint64_t stamp = agent_stamp_after();
    if (!thread || stamp < agent_settings.first_stamp)
        return;
    uint64_t fields[] = {block, size, heap_usable_size ? heap_usable_size((void *)block) : size};
    thread_write_with_stack(thread, type, stamp, fields, 3, frame);
}

void heap_record_mark(enum record_type type, uintptr_t block, bool flag) {
    struct thread *thread = thread_current();
    uint64_t stamp = agent_stamp_after();
    if (!thread || stamp < agent_settings.first_stamp)
        return;
    struct wire_record *record = ring_reserve(&thread->events, type, 1, flag, stamp);
    if (!record)
        return;
    record->words[0] = block;
    ring_publish(&thread->events);
}
