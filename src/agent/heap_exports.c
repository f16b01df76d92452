#include "agent/heap_exports.h"

#include "agent/heap.h"
#include "agent/patch.h"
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

// libc's own calls of mmap are not the program's, so those stay as they are.
#define PATCH_EXPORT(name, signature) \
    if ((signature) < LIKE_MMAP)      \
        patch(symbols_find_in(libc, #name), exported_##name, &next_##name);

static void patch(struct symbol function, heap_function *exported, heap_function **next) {
    // A refusal leaves only the rare direct calls unseen, as for a second name of one function.
    if (function.address)
        patch_entry(function.address, function.size, exported, (void **)next);
}

void heap_exports_patch(const struct link_map *libc) {
    HEAP_STANDARD_FUNCTIONS(PATCH_EXPORT)
}
