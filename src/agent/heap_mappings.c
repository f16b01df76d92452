// Records the program's own use of mmap. What gives addresses back is published before the call, as
// a free is, so it must be known beforehand whether the kernel will accept it.
#include "agent/heap.h"
#include "agent/heap_owners.h"
#include "agent/heap_patches.h"
#include "agent/thread.h"

static void write_range(struct thread *thread, enum record_type type, uintptr_t start,
                        size_t length, uint64_t detail, const void *frame) {
    uint64_t fields[] = {start, length, detail};
    thread_take_stack(thread, frame);
    thread_write_with_stack(thread, type, agent_stamp_after(), fields,
                            type == RECORD_REMAPPED ? 2 : 3);
}

static enum mapping_use use_of(const struct heap_arguments *given, const void *frame) {
    int protection = (int)given->third, flags = (int)given->fourth;
    void *caller = ((void *const *)frame)[1];
    if (!(flags & MAP_ANONYMOUS) || flags & (MAP_STACK | MAP_GROWSDOWN) ||
        heap_calls.is_inside_new || agent_pauses || heap_owners_find(frame) ||
        heap_patches_is_allocator(caller))
        return MAPPING_OTHER;
    return protection == PROT_NONE ? MAPPING_RESERVED : MAPPING_USED;
}

static void before(struct thread *thread, enum heap_signature signature,
                   const struct heap_arguments *given) {
    uintptr_t start = given->first, length = given->second;
    bool is_valid = start % SYSTEM_PAGE_SIZE == 0 && length && (start | length) >> 47 == 0;
    if (signature == LIKE_MUNMAP && is_valid)
        RING_WRITE(&thread->events, RECORD_UNMAP, 0, start, length);
    if (signature == LIKE_MREMAP)
        RING_WRITE(&thread->events, RECORD_REMAP_BEGIN, 0, start, length,
                   !length || given->fourth & MREMAP_DONTUNMAP);
}

static void after(struct thread *thread, enum heap_signature signature,
                  const struct heap_arguments *given, uintptr_t result, const void *frame) {
    bool has_failed = signature == LIKE_MMAP || signature == LIKE_MREMAP
                          ? (void *)result == MAP_FAILED
                          : (int)result != 0;
    if (has_failed) {
        if (signature == LIKE_MREMAP)
            ring_write(&thread->events, RECORD_REMAP_FAILED, 0, NULL, 0, NULL, 0);
    } else if (signature == LIKE_MMAP) {
        write_range(thread, RECORD_MAP, result, given->second, use_of(given, frame), frame);
    } else if (signature == LIKE_MREMAP) {
        write_range(thread, RECORD_REMAPPED, result, given->third, 0, frame);
    } else if (signature == LIKE_MPROTECT) {
        write_range(thread, RECORD_PROTECT, given->first, given->second,
                    (int)given->third != PROT_NONE, frame);
    } else if (signature == LIKE_MADVISE && (int)given->third == MADV_DONTNEED) {
        RING_WRITE(&thread->events, RECORD_DISCARD, 0, given->first, given->second);
    }
}

HOOK uintptr_t heap_call_mapping(enum heap_signature signature, heap_function *original,
                                 const struct heap_arguments *arguments, const void *frame) {
    bool is_wanted =
        agent_settings.flags & WIRE_HEAP && agent_stamp() >= agent_settings.first_stamp;
    struct thread *thread = is_wanted ? thread_current() : NULL;
    if (thread)
        before(thread, signature, arguments);
    uintptr_t result = heap_forward(original, *arguments);
    if (thread)
        after(thread, signature, arguments, result, frame);
    return result;
}
