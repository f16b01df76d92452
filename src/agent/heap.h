// What a call of the allocator means, and how it is recorded. The same code serves the functions
// that the agent exports and those that it patches.
#pragma once

#include "agent/start.h"
#include "wire/records.h"

#include <string.h>

// Every allocator function takes its arguments in the first registers, so one type fits all.
typedef uintptr_t heap_function(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t);

struct heap_arguments {
    uintptr_t first, second, third, fourth, fifth, sixth;
};

enum heap_signature {
    LIKE_MALLOC,         // (size, ...)
    LIKE_MEMALIGN,       // (alignment, size)
    LIKE_CALLOC,         // (count, size, ...)
    LIKE_POSIX_MEMALIGN, // (&block, alignment, size)
    LIKE_STRDUP,         // returns new text
    LIKE_REALLOC,        // (block, size, ...)
    LIKE_REALLOCARRAY,   // (block, count, size)
    LIKE_XALLOCX,        // (block, size, ...), resizing in place and returning the usable size
    LIKE_FREE,           // (block, ...)
    LIKE_NEW,            // (size, ...); may throw, and may or may not call malloc
    LIKE_DELETE,         // (block, ...); may or may not call free
    LIKE_STANDARD_NEW,   // (size, ...); calls malloc at once, but with a size rounded up
    LIKE_MMAP,
    LIKE_MUNMAP,
    LIKE_MREMAP,
    LIKE_MPROTECT,
    LIKE_MADVISE,
};

struct heap_calls {
    // What the allocator asks of itself, or of mmap, is not the program's.
    // This is the frame of the hook that is at work, or NULL.
    void *const *is_inside;
    void *return_address; // of that hook
    // operator new may throw past its hook, so it cannot use is_inside. Any allocation clears this
    // instead, be it the one that new makes or the one for the exception.
    bool is_inside_new;
    bool has_exact_size;
    uintptr_t exact_size;
    uintptr_t being_deleted;
};

extern _Thread_local struct heap_calls heap_calls;

// NULL where the allocator has none.
extern size_t (*heap_usable_size)(void *block);
extern bool heap_is_glibc;

// What glibc's own function gives for a block in use, without its look at the next block's header,
// which is mostly a cache miss. The low bits of the size are flags, and the second means mmap.
static inline size_t heap_glibc_size(uintptr_t block) {
    size_t size = ((const size_t *)block)[-1];
    return (size & ~7UL) - 8 - (size & 2) * 4;
}

// The size that the program asked for, which is not the allocator's argument inside operator new.
static inline size_t heap_take_size(size_t size) {
    size = heap_calls.has_exact_size ? heap_calls.exact_size : size;
    heap_calls.has_exact_size = heap_calls.is_inside_new = false;
    return size;
}

void heap_record_allocation(enum record_type type, uintptr_t block, size_t size, const void *frame);
void heap_record_mark(enum record_type type, uintptr_t block, bool flag);

// For a hook that finds another at work. Returns whether a signal handler has jumped out of that
// one.
bool heap_recover(const void *frame);

// Makes one of the calls from LIKE_MMAP on, and records it.
uintptr_t heap_call_mapping(enum heap_signature signature, heap_function *original,
                            const struct heap_arguments *arguments, const void *frame);

INSIDE_HOOK uintptr_t heap_forward(heap_function *original, struct heap_arguments given) {
    return original(given.first, given.second, given.third, given.fourth, given.fifth, given.sixth);
}

INSIDE_HOOK void heap_enter(void) {
    heap_calls.is_inside = __builtin_frame_address(0);
    heap_calls.return_address = __builtin_return_address(0);
    atomic_signal_fence(memory_order_seq_cst);
}

INSIDE_HOOK void heap_leave(void) {
    atomic_signal_fence(memory_order_seq_cst);
    heap_calls.is_inside = NULL;
}

INSIDE_HOOK bool heap_is_recording(void) {
    if (heap_calls.is_inside && !heap_recover(__builtin_frame_address(0)))
        return false;
    return atomic_load_explicit(&agent_process.records_heap, memory_order_relaxed) ||
           (agent_ensure_started() && agent_process.records_heap);
}

INSIDE_HOOK uintptr_t heap_allocate(enum heap_signature signature, heap_function *original,
                                    struct heap_arguments given) {
    uintptr_t result = heap_forward(original, given), block = result;
    size_t size = given.first;
    if (signature == LIKE_MEMALIGN) {
        size = given.second;
    } else if (signature == LIKE_CALLOC) {
        size *= given.second;
    } else if (signature == LIKE_POSIX_MEMALIGN) {
        block = (int)result ? 0 : *(uintptr_t *)given.first;
        size = given.third;
    } else if (signature == LIKE_STRDUP && block) {
        size = strlen((const char *)block) + 1;
    }
    heap_record_allocation(RECORD_ALLOCATE, block, size, __builtin_frame_address(0));
    return result;
}

INSIDE_HOOK uintptr_t heap_resize(enum heap_signature signature, heap_function *original,
                                  struct heap_arguments given) {
    size_t size = given.second;
    if (signature == LIKE_REALLOCARRAY && __builtin_mul_overflow(size, given.third, &size))
        size = SIZE_MAX;
    if (given.first)
        heap_record_mark(RECORD_RESIZE_BEGIN, given.first, false);
    uintptr_t result = heap_forward(original, given);
    uintptr_t block = signature != LIKE_XALLOCX ? result : result >= size ? given.first : 0;
    if (block || !given.first)
        heap_record_allocation(given.first ? RECORD_RESIZED : RECORD_ALLOCATE, block, size,
                               __builtin_frame_address(0));
    else
        heap_record_mark(RECORD_RESIZE_END, given.first, size == 0);
    return result;
}

INSIDE_HOOK uintptr_t heap_new(heap_function *original, struct heap_arguments given) {
    heap_calls.is_inside_new = true;
    uintptr_t block = heap_forward(original, given);
    if (heap_calls.is_inside_new) {
        heap_enter();
        heap_record_allocation(RECORD_ALLOCATE, block, given.first, __builtin_frame_address(0));
        heap_leave();
    }
    return block;
}

INSIDE_HOOK uintptr_t heap_delete(heap_function *original, struct heap_arguments given) {
    if (given.first && given.first != heap_calls.being_deleted) {
        heap_enter();
        heap_record_mark(RECORD_FREE, given.first, true);
        heap_leave();
    }
    heap_calls.being_deleted = given.first;
    heap_forward(original, given);
    heap_calls.being_deleted = 0;
    return 0;
}

// The body of every hook. The signature is a constant, so each keeps only its own branch.
INSIDE_HOOK uintptr_t heap_call(enum heap_signature signature, heap_function *original,
                                struct heap_arguments given) {
    if (!heap_is_recording())
        return heap_forward(original, given);
    if (signature == LIKE_NEW)
        return heap_new(original, given);
    if (signature == LIKE_DELETE)
        return heap_delete(original, given);
    if (signature == LIKE_STANDARD_NEW) {
        heap_calls.has_exact_size = true;
        heap_calls.exact_size = given.first;
        return heap_forward(original, given);
    }
    uintptr_t result;
    heap_enter();
    if (signature >= LIKE_MMAP) {
        struct heap_arguments copy = given; // its address would rule out the tail calls above
        result = heap_call_mapping(signature, original, &copy, __builtin_frame_address(0));
    } else if (signature == LIKE_FREE) {
        if (given.first && given.first != heap_calls.being_deleted)
            heap_record_mark(RECORD_FREE, given.first, false);
        result = heap_forward(original, given);
    } else if (signature >= LIKE_REALLOC) {
        result = heap_resize(signature, original, given);
    } else {
        result = heap_allocate(signature, original, given);
    }
    heap_leave();
    return result;
}

#define HEAP_PARAMETERS                                                                    \
    uintptr_t first, uintptr_t second, uintptr_t third, uintptr_t fourth, uintptr_t fifth, \
        uintptr_t sixth
#define HEAP_ARGUMENTS ((struct heap_arguments){first, second, third, fourth, fifth, sixth})

// The functions that the agent exports, and patches too where the executable has its own.
#define HEAP_STANDARD_FUNCTIONS(X)         \
    X(malloc, LIKE_MALLOC)                 \
    X(free, LIKE_FREE)                     \
    X(calloc, LIKE_CALLOC)                 \
    X(realloc, LIKE_REALLOC)               \
    X(posix_memalign, LIKE_POSIX_MEMALIGN) \
    X(aligned_alloc, LIKE_MEMALIGN)        \
    X(memalign, LIKE_MEMALIGN)             \
    X(valloc, LIKE_MALLOC)                 \
    X(pvalloc, LIKE_MALLOC)                \
    X(mmap, LIKE_MMAP)                     \
    X(mmap64, LIKE_MMAP)                   \
    X(munmap, LIKE_MUNMAP)                 \
    X(mremap, LIKE_MREMAP)                 \
    X(mprotect, LIKE_MPROTECT)             \
    X(madvise, LIKE_MADVISE)
