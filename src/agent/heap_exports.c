#include "agent/heap_exports.h"

#include "agent/heap.h"
#include "agent/heap_patterns.h"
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

typedef uintptr_t unary_function(uintptr_t);

// Nearly all calls are glibc's malloc and free in the ordinary state of things. These two are what
// is then left of heap_call, at a third of its instructions.
HOOK __attribute__((noinline)) static uintptr_t quick_malloc(size_t size,
                                                             unary_function *original) {
    const void *frame = __builtin_frame_address(0);
    heap_enter();
    uintptr_t block = original(size);
    struct thread *thread = thread_own;
    if (__builtin_expect(thread && block && !agent_pauses && !heap_owners_find(frame), 1)) {
        struct heap_block sized = {block, heap_take_size(size), heap_glibc_size(block)};
        heap_patterns_write(thread, RECORD_ALLOCATE, sized, frame);
    } else {
        heap_record_allocation(RECORD_ALLOCATE, block, size, frame);
    }
    heap_leave();
    return block;
}

HOOK __attribute__((noinline)) static uintptr_t quick_free(uintptr_t block,
                                                           unary_function *original) {
    heap_enter();
    struct thread *thread = thread_own;
    if (block && block != heap_calls.being_deleted) {
        if (__builtin_expect(thread && thread->use != THREAD_EXITING && ring_is_quick(block), 1))
            ring_write_quick(&thread->events, RECORD_QUICK_FREE, block, agent_stamp_after());
        else
            heap_record_mark(RECORD_FREE, block, false);
    }
    original(block);
    heap_leave();
    return 0;
}

INSIDE_HOOK bool is_quick(const char *name, heap_function *original) {
    return (!__builtin_strcmp(name, "malloc") || !__builtin_strcmp(name, "free")) &&
           atomic_load_explicit(&agent_process.has_quick_heap, memory_order_relaxed) &&
           !heap_calls.is_inside && original;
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
        if (__builtin_expect(is_quick(#name, next_##name), 1))                                    \
            return ((signature) == LIKE_FREE ? quick_free : quick_malloc)(                        \
                first, (unary_function *)(void *)next_##name);                                    \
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
