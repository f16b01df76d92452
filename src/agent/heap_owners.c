#include "agent/heap_owners.h"

#include "agent/state.h"

struct heap_owners heap_owners;

void heap_owners_add(struct symbol function, heap_owner *owner) {
    size_t capacity = sizeof heap_owners.functions / sizeof *heap_owners.functions;
    if (!function.address || heap_owners.count == capacity)
        return;
    uintptr_t start = (uintptr_t)function.address, end = start + function.size;
    heap_owners.functions[heap_owners.count] = (struct owned_function){start, function.size, owner};
    if (heap_owners.count++) {
        uintptr_t known_end = heap_owners.start + heap_owners.size;
        start = heap_owners.start < start ? heap_owners.start : start;
        end = known_end > end ? known_end : end;
    }
    heap_owners.start = start;
    heap_owners.size = end - start;
    // Without the source `heap` too, these blocks and the frees that end them must be seen.
    agent_process.records_heap = agent_is_recording();
}
