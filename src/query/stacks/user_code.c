#include "query/stacks/user_code.h"

#include "base/text.h"
#include "query/stacks/frame_roles.h"

// Each list ends in NULL.

// The starts of base names.
static const char *const system_modules[] = {
    "libc.so",      "libc-2.",       "libm.so",     "libm-2.",     "libmvec.so",
    "libpthread",   "libdl.so",      "librt.so",    "ld-linux",    "ld-2.",
    "ld.so",        "libstdc++",     "libc++",      "libgcc_s",    "libunwind",
    "libatomic",    "libstd-",       "libjemalloc", "libtcmalloc", "libmimalloc",
    "libtbbmalloc", "libwick-agent", "[vdso]",      "linux-vdso",  NULL};

static const char *const system_path_starts[] = {"/usr/include/", "/usr/lib/gcc/", "/rust/deps/",
                                                 NULL};

// Toolchains are installed anywhere, and keep these parts.
static const char *const system_path_parts[] = {
    "/include/c++/",     "/lib/clang/",        "/libstdc++-v3/",      "/sysdeps/",
    "/library/std/src/", "/library/core/src/", "/library/alloc/src/", NULL};

// Allocators that are linked into an executable, and the start of every program.
static const char *const system_functions[] = {
    "malloc",         "calloc",   "realloc", "reallocarray", "free", "aligned_alloc",
    "posix_memalign", "memalign", "valloc",  "_start",       NULL};
static const char *const allocator_starts[] = {"operator new", "operator delete", "je_",
                                               "_rjem_",       "tcmalloc::",      "_mi_",
                                               "__rust_",      "__rdl_",          NULL};

// Without debug data, only its name shows that a function came from a standard library.
static const char *const library_namespaces[] = {
    "std::",        "__gnu_cxx::",     "__cxxabiv1::",  "alloc::alloc::", "alloc::raw_vec::",
    "alloc::vec::", "alloc::string::", "alloc::fmt::",  "core::fmt::",    "core::iter::",
    "core::ops::",  "core::ptr::",     "core::slice::", "hashbrown::",    NULL};

// Globs over base names, and over the paths of sources and modules.
static const char *const engine_modules[] = {"node",      "nodejs",     "libnode.so*", "libuv.so*",
                                             "libjvm.so", "libjava.so", "libnio.so",   "libnet.so",
                                             "libzip.so", "python3*",   "libpython3*", NULL};
static const char *const engine_paths[] = {"node:*", "java/*",    "javax/*",          "jdk/*",
                                           "sun/*",  "<frozen *", "*/lib/python3*/*", NULL};

// Globs over names without their parameters and template arguments.
static const char *const allocation_wrappers[] = {"x[mc]alloc",
                                                  "xrealloc",
                                                  "xreallocarray",
                                                  "xstrdup",
                                                  "xstrndup",
                                                  "xmemdup",
                                                  "ggc_internal_*alloc*",
                                                  "ggc_realloc",
                                                  "ggc_alloc*",
                                                  "ggc_cleared_*alloc",
                                                  "ggc_vec_alloc",
                                                  "llvm::allocate_buffer",
                                                  "llvm::safe_*alloc",
                                                  "g_malloc*",
                                                  "g_realloc*",
                                                  "g_try_*alloc*",
                                                  "PyMem_*[Aa]lloc",
                                                  "_PyMem_*[Aa]lloc",
                                                  "PyObject_*[Aa]lloc",
                                                  "_PyObject_*[Aa]lloc",
                                                  NULL};

static bool starts_with_any(const char *text, const char *const *starts) {
    while (*starts && !text_starts_with(text, *starts))
        starts++;
    return *starts;
}

static bool contains_any(const char *text, const char *const *parts) {
    while (*parts && !strstr(text, *parts))
        parts++;
    return *parts;
}

// The name of a C++ template follows its return type, and a Rust trait method opens with "<".
static const char *qualified_name(const char *function) {
    const char *start = function;
    int depth = 0;
    for (const char *next = function; *next && (depth || *next != '('); next++) {
        if (!depth && text_starts_with(next, "::operator"))
            break;
        depth += (*next == '<') - (*next == '>');
        if (*next == ' ' && !depth)
            start = next + 1;
    }
    return start + (*start == '<');
}

bool frame_is_user_code(const struct trace *trace, const struct trace_frame *frame) {
    if (frame->type == FRAME_SCOPE)
        return true;
    if (frame->type == FRAME_KERNEL || frame->type == FRAME_MARKER ||
        julia_frame_role(trace, frame) != JULIA_NONE)
        return false;
    if (frame->type == FRAME_JIT)
        return true; // a script may call a function anything, even "free"
    uint32_t module = trace->locations.items[frame->location].module;
    const char *module_name = basename(trace_text(trace, trace->modules.items[module].path));
    const char *function = trace_text(trace, frame->function);
    const char *file = trace_text(trace, frame->file);
    if (starts_with_any(module_name, system_modules) ||
        text_equals_any(function, system_functions) || starts_with_any(function, allocator_starts))
        return false;
    if (!*file)
        return !starts_with_any(qualified_name(function), library_namespaces);
    return !starts_with_any(file, system_path_starts) && !contains_any(file, system_path_parts);
}

bool frame_is_allocation_wrapper(const struct trace *trace, const struct trace_frame *frame) {
    const char *function = trace_text(trace, frame->function);
    if (frame->type == FRAME_SCOPE || !(strstr(function, "lloc") || strstr(function, "dup")))
        return false;
    char *name = allocate_copy(qualified_name(function));
    name[strcspn(name, "(<.")] = '\0'; // a dot starts the suffix of a compiler's clone
    bool is_wrapper = text_matches_any(name, allocation_wrappers);
    free(name);
    return is_wrapper;
}

bool location_is_listed(const struct trace *trace, uint32_t location) {
    uint32_t module = trace->locations.items[location].module;
    return strcmp(trace_text(trace, trace->modules.items[module].path), MODULE_LISTED_CODE) == 0;
}

bool frame_is_of_engine(const struct trace *trace, const struct trace_frame *frame) {
    uint32_t module = trace->locations.items[frame->location].module;
    const char *path = trace_text(trace, trace->modules.items[module].path);
    if (text_matches_any(basename(path), engine_modules))
        return true;
    bool is_generated = location_is_listed(trace, frame->location);
    if (is_generated)
        path = trace_text(trace, frame->file);
    return (is_generated && !*path) ||
           (text_matches_any(path, engine_paths) && !strstr(path, "-packages/"));
}
