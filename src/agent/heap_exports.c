#include "agent/heap_exports.h"

#include "agent/heap.h"
#include "agent/jit_files.h"
#include "agent/modules.h"
#include "agent/patch.h"
#include "agent/symbols.h"

__attribute__((noinline)) static void notice_code(uint64_t start, uint64_t size, uint64_t flags,
                                                  int descriptor, uint64_t offset) {
    jit_files_notice_mapping(descriptor);
    if (flags & MAP_FIXED)
        modules_notice_copy(descriptor, start, size, offset);
}

// The loader allocates before any constructor runs, so each finds its original on first use. Where
// the heap is not wanted at all, the export is one jump: the rest would cost a compiler 1% of its
// time.
#define DEFINE_EXPORT(name, signature)                                                            \
    EXPORTED_HOOK uintptr_t exported_##name(HEAP_PARAMETERS) __asm__(#name);                      \
    static heap_function *next_##name, *shortcut_##name;                                          \
    HOOK __attribute__((noinline)) static uintptr_t hook_##name(HEAP_PARAMETERS) {                \
        if (__builtin_expect(!next_##name, 0))                                                    \
            next_##name = symbols_find_next(#name).address;                                       \
        if ((signature) == LIKE_MMAP && third & PROT_EXEC && !(fourth & MAP_ANONYMOUS))           \
            notice_code(first, second, fourth, (int)fifth, sixth);                                \
        if ((signature) != LIKE_MMAP &&                                                           \
            __builtin_expect(                                                                     \
                agent_settings.flags && !(agent_settings.flags & (WIRE_HEAP | WIRE_OBJECTS)), 0)) \
            shortcut_##name = next_##name;                                                        \
        return heap_call(signature, next_##name, HEAP_ARGUMENTS);                                 \
    }                                                                                             \
    EXPORTED_HOOK uintptr_t exported_##name(HEAP_PARAMETERS) {                                    \
        if (shortcut_##name)                                                                      \
            return heap_forward(shortcut_##name, HEAP_ARGUMENTS);                                 \
        return hook_##name(first, second, third, fourth, fifth, sixth);                           \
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
