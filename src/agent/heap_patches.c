#include "agent/heap_patches.h"

#include "agent/channel.h"
#include "agent/heap.h"
#include "agent/heap_exports.h"
#include "agent/patch.h"
#include "agent/symbols.h"

#include <dlfcn.h>

// Patched if the module that has malloc defines them. libc's own versions call malloc by its
// symbol.
#define ALLOCATOR_FUNCTIONS(X)                          \
    X(reallocarray, LIKE_REALLOCARRAY)                  \
    X(cfree, LIKE_FREE)                                 \
    X(free_sized, LIKE_FREE)                            \
    X(free_aligned_sized, LIKE_FREE)                    \
    X(strdup, LIKE_STRDUP)                              \
    X(strndup, LIKE_STRDUP)                             \
    X(mallocx, LIKE_MALLOC)                             \
    X(rallocx, LIKE_REALLOC)                            \
    X(xallocx, LIKE_XALLOCX)                            \
    X(dallocx, LIKE_FREE)                               \
    X(sdallocx, LIKE_FREE)                              \
    X(mi_zalloc, LIKE_MALLOC)                           \
    X(mi_malloc_aligned, LIKE_MALLOC)                   \
    X(mi_zalloc_aligned, LIKE_MALLOC)                   \
    X(mi_realloc_aligned, LIKE_REALLOC)                 \
    X(_Znwm, LIKE_NEW)                                  \
    X(_Znam, LIKE_NEW)                                  \
    X(_ZnwmRKSt9nothrow_t, LIKE_NEW)                    \
    X(_ZnamRKSt9nothrow_t, LIKE_NEW)                    \
    X(_ZnwmSt11align_val_t, LIKE_NEW)                   \
    X(_ZnamSt11align_val_t, LIKE_NEW)                   \
    X(_ZnwmSt11align_val_tRKSt9nothrow_t, LIKE_NEW)     \
    X(_ZnamSt11align_val_tRKSt9nothrow_t, LIKE_NEW)     \
    X(_ZdlPv, LIKE_DELETE)                              \
    X(_ZdaPv, LIKE_DELETE)                              \
    X(_ZdlPvm, LIKE_DELETE)                             \
    X(_ZdaPvm, LIKE_DELETE)                             \
    X(_ZdlPvRKSt9nothrow_t, LIKE_DELETE)                \
    X(_ZdaPvRKSt9nothrow_t, LIKE_DELETE)                \
    X(_ZdlPvSt11align_val_t, LIKE_DELETE)               \
    X(_ZdaPvSt11align_val_t, LIKE_DELETE)               \
    X(_ZdlPvmSt11align_val_t, LIKE_DELETE)              \
    X(_ZdaPvmSt11align_val_t, LIKE_DELETE)              \
    X(_ZdlPvSt11align_val_tRKSt9nothrow_t, LIKE_DELETE) \
    X(_ZdaPvSt11align_val_tRKSt9nothrow_t, LIKE_DELETE)

// The C++ library's other forms of new call these two.
#define STANDARD_NEW_FUNCTIONS(X) \
    X(_Znwm, LIKE_STANDARD_NEW) X(_ZnwmSt11align_val_t, LIKE_STANDARD_NEW)

#define DEFINE_HOOK(name, signature)                                                         \
    static heap_function *original_##name##_##signature;                                     \
    HOOK __attribute__((used)) static uintptr_t hook_##name##_##signature(HEAP_PARAMETERS) { \
        return heap_call(signature, original_##name##_##signature, HEAP_ARGUMENTS);          \
    }

// A compiler that sees both a caller and the function it calls keeps values in any register that
// the function leaves alone. So these entries preserve them all, and rax too where there is no
// result.
__asm__(".macro preserving_entry name, hook, is_void\n"
        ".pushsection wick_hooks, \"ax\"\n"
        ".hidden \\name\n .globl \\name\n \\name: .cfi_startproc\n"
        "push %rbp\n .cfi_def_cfa_offset 16\n .cfi_offset rbp, -16\n"
        "mov %rsp, %rbp\n .cfi_def_cfa_register rbp\n and $-16, %rsp\n"
        ".irp register, rax, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11\n push %\\register\n .endr\n"
        "sub $256, %rsp\n"
        ".irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n"
        "movaps %xmm\\number, 16*\\number(%rsp)\n .endr\n"
        "call \\hook\n"
        ".irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n"
        "movaps 16*\\number(%rsp), %xmm\\number\n .endr\n"
        "add $256, %rsp\n"
        ".irp register, r11, r10, r9, r8, rdi, rsi, rdx, rcx\n pop %\\register\n .endr\n"
        ".if \\is_void\n pop %rax\n .endif\n"
        "leave\n .cfi_def_cfa rsp, 8\n .cfi_restore rbp\n ret\n"
        ".cfi_endproc\n .popsection\n .endm");

#define DEFINE_PRESERVING_HOOK(name, signature)                                           \
    DEFINE_HOOK(name, signature)                                                          \
    heap_function entry_##name##_##signature;                                             \
    __asm__(".ifc " #signature ", LIKE_FREE\n is_void = 1\n .else\n"                      \
            ".ifc " #signature                                                            \
            ", LIKE_DELETE\n is_void = 1\n .else\n is_void = 0\n .endif\n .endif\n"       \
            "preserving_entry entry_" #name "_" #signature ", hook_" #name "_" #signature \
            ", is_void");

HEAP_STANDARD_FUNCTIONS(DEFINE_PRESERVING_HOOK)
ALLOCATOR_FUNCTIONS(DEFINE_PRESERVING_HOOK)
STANDARD_NEW_FUNCTIONS(DEFINE_HOOK)

struct heap_patch {
    const char *name;
    heap_function *hook, **original;
};

#define PATCH_ROW(name, signature) \
    {#name, entry_##name##_##signature, &original_##name##_##signature},
#define PLAIN_ROW(name, signature) \
    {#name, hook_##name##_##signature, &original_##name##_##signature},

static const struct heap_patch standard_patches[] = {HEAP_STANDARD_FUNCTIONS(PATCH_ROW){0}};
static const struct heap_patch allocator_patches[] = {ALLOCATOR_FUNCTIONS(PATCH_ROW){0}};
static const struct heap_patch standard_new_patches[] = {STANDARD_NEW_FUNCTIONS(PLAIN_ROW){0}};

static const struct link_map *shared_allocator;

// Allocators give one function several names, and the first of them decides its hook.
static bool is_first_name(void *address) {
    static void
        *seen[(sizeof standard_patches + sizeof allocator_patches + sizeof standard_new_patches) /
              sizeof(struct heap_patch)];
    size_t index = 0;
    while (seen[index] && seen[index] != address)
        index++;
    bool is_first = !seen[index];
    seen[index] = address;
    return is_first;
}

// Says which function was refused only if `program` is given.
static bool install(const struct heap_patch *patches, const struct link_map *module,
                    const char *program) {
    for (const struct heap_patch *patch = patches; patch->name; patch++) {
        struct symbol symbol = symbols_find_in(module, patch->name);
        if (!symbol.address || !is_first_name(symbol.address))
            continue;
        const char *refusal =
            patch_entry(symbol.address, symbol.size, patch->hook, (void **)patch->original);
        if (refusal && program) {
            CHANNEL_NOTE(WIRE_HEAP, "no heap for ", program, ": its ", patch->name,
                         " cannot be patched (", refusal, ")");
            return false;
        }
    }
    return true;
}

// A linked-in allocator maps memory from its constructor, where that would look like the program's
// own doing. A first call makes it do so now, before anything is recorded.
static void start_allocator(struct symbol allocate) {
    void (*release)(void *) = symbols_find_in(allocate.module, "free").address;
    if (release)
        release(((void *(*)(size_t))allocate.address)(1));
}

static bool has_sanitizer(void) {
    // One that GCC linked statically exports only what it intercepts, which no allocator would.
    const struct link_map *allocator = symbols_find("malloc").module;
    return symbols_find("__sanitizer_get_allocated_size").address ||
           (allocator == symbols_loader()->r_map &&
            symbols_find_in(allocator, "sigaction").address &&
            symbols_find_in(allocator, "pthread_create").address);
}

bool heap_patches_install(const char *program) {
    if (has_sanitizer()) {
        CHANNEL_NOTE(WIRE_HEAP, "no heap for ", program,
                     ": it is built with a sanitizer, which has the heap to itself");
        return false;
    }
    const struct link_map *executable = symbols_loader()->r_map;
    struct symbol allocate = symbols_find("malloc");
    heap_usable_size = symbols_find_in(allocate.module, "malloc_usable_size").address;
    if (!install(standard_patches, executable, program))
        return false;
    if (allocate.module == symbols_find("gnu_get_libc_version").module) {
        heap_is_glibc = true;
        heap_exports_patch(allocate.module);
    } else {
        // In a library these matter only when called by another name, such as mi_malloc.
        install(standard_patches, allocate.module, NULL);
        if (!install(allocator_patches, allocate.module, program))
            return false;
        if (allocate.module != executable)
            shared_allocator = allocate.module;
        else if (heap_usable_size)
            start_allocator(allocate);
    }
    const struct link_map *library = symbols_find("_Znwm").module;
    if (library && library != executable &&
        symbols_find_in(library, "_ZSt15get_new_handlerv").address)
        install(standard_new_patches, library, NULL);
    return true;
}

bool heap_patches_is_allocator(void *code) {
    struct dl_find_object object;
    return shared_allocator && _dl_find_object(code, &object) == 0 &&
           object.dlfo_link_map == shared_allocator;
}
