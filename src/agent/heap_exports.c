// The allocator functions that the agent puts in front of libc's. operator new is not among them: a
// C program may load libstdc++ later and privately, and there would be nothing to forward to.
#include "agent/heap.h"
#include "agent/symbols.h"

// The loader allocates before any constructor runs, so each finds its original on first use.
#define DEFINE_EXPORT(name, signature)                                       \
    EXPORTED_HOOK uintptr_t exported_##name(HEAP_PARAMETERS) __asm__(#name); \
    static heap_function *next_##name;                                       \
    EXPORTED_HOOK uintptr_t exported_##name(HEAP_PARAMETERS) {               \
        if (__builtin_expect(!next_##name, 0))                               \
            next_##name = symbols_find_next(#name).address;                  \
        return heap_call(signature, next_##name, HEAP_ARGUMENTS);            \
    }

HEAP_STANDARD_FUNCTIONS(DEFINE_EXPORT)
