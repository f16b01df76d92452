// The functions in which a runtime takes memory for its collected heap. What they get from malloc
// and mmap is counted as objects, and so not again as heap.
#pragma once

#include "agent/symbols.h"

#include <stdbool.h>
#include <stdint.h>

struct thread;

struct heap_block {
    uintptr_t address;
    size_t requested, allocated;
};

// Told of each block in place of the recorder. `frame` is the hook's.
typedef void heap_owner(struct thread *thread, struct heap_block block, const void *frame);

// Does nothing for a function that was not found. `owner` is NULL for one that only maps memory.
void heap_owners_add(struct symbol function, heap_owner *owner);

extern struct heap_owners {
    uintptr_t start, size; // covers them all
    size_t count;
    struct owned_function {
        uintptr_t start, size;
        heap_owner *owner;
    } functions[24];
} heap_owners;

// The function that made the hooked call, or NULL if it is not one of them.
static inline const struct owned_function *heap_owners_find(const void *hook_frame) {
    uintptr_t caller = ((const uintptr_t *)hook_frame)[1] - 1;
    if (__builtin_expect(caller - heap_owners.start >= heap_owners.size, 1))
        return NULL;
    for (size_t index = 0; index < heap_owners.count; index++)
        if (caller - heap_owners.functions[index].start < heap_owners.functions[index].size)
            return &heap_owners.functions[index];
    return NULL;
}
