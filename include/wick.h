/* wick.h: tells the wick profiler about a compiler's or runtime's own work. MIT licence.
 *
 * For C99 and C++11 onward, with GCC or Clang. There is nothing to link: under `wick record` the
 * calls find wick's agent, and otherwise each costs one predictable branch. With WICK_DISABLE
 * defined, or anywhere but x86-64 Linux, they compile to nothing.
 *
 * Any thread may call anything, but not from a signal handler. Strings are copied, up to 4,000
 * bytes. A call that makes no sense is counted and reported, and never harms the program. */
#ifndef WICK_H
#define WICK_H

#include <stddef.h>
#include <stdint.h>

/* Handles are plain numbers, and zero when nothing is being recorded. */
typedef uint64_t wick_unit;
typedef uint64_t wick_region;
typedef uint64_t wick_mark;

typedef enum {
    WICK_DEAD,
    WICK_ALIVE,
    WICK_SETTLED
} wick_fate;

/* Units: pieces of work that are listed and compared, such as compilations. They may nest. */
static inline void wick_unit_begin(const char *name);
static inline void wick_unit_tag(const char *key, const char *value);
/* Segments that the unit takes (or, if negative, returns) outside any region, such as a cache. */
static inline void wick_unit_backing(ptrdiff_t bytes);
/* Ends the thread's innermost unit, and that backing with it. */
static inline void wick_unit_end(void);

/* Another thread works for a unit between enter and leave. The handle is good until the unit ends.
 */
static inline wick_unit wick_unit_current(void);
static inline void wick_unit_enter(wick_unit unit);
static inline void wick_unit_leave(void);

/* Scopes: nested phases. WICK_SCOPE("name"); lasts until its block ends, and takes a literal. */
static inline void wick_scope_begin(const char *name);
static inline void wick_scope_end(void);

/* The thread now runs another fiber or coroutine, which has scopes and units of its own and may
 * move between threads. Any number names a task; zero is the thread's own. */
static inline void wick_task_switch(uint64_t task);

/* Regions: memory that is freed all at once. `allocated` includes rounding and overhead. */
static inline wick_region wick_region_create(const char *category);
static inline void wick_region_alloc(wick_region region, size_t requested, size_t allocated);
/* Segments taken from the system, or returned if negative. */
static inline void wick_region_backing(wick_region region, ptrdiff_t bytes);
/* Ends all its allocations and its backing. */
static inline void wick_region_destroy(wick_region region);

/* Rewinding ends what wick_region_alloc added since the mark, and the later marks. */
static inline wick_mark wick_region_mark(wick_region region);
static inline void wick_region_rewind(wick_region region, wick_mark mark);

/* For a pool, which frees single blocks. An address is any number, zero included. */
static inline void wick_region_alloc_block(wick_region region, uintptr_t address, size_t requested,
                                           size_t allocated);
static inline void wick_region_free_block(wick_region region, uintptr_t address);

/* A value that holds until the next call with that name. */
static inline void wick_counter(const char *name, uint64_t value);

/* While paused the process records no new cost, but what it frees still ends. Pauses nest. */
static inline void wick_pause(void);
static inline void wick_resume(void);

/* A compilation at run time: a unit that `--of compile` also charges to the stack that needed it.
 * What it allocates and calls goes to that stack too, under [compiler]. */
static inline void wick_compile_begin(const char *name);
static inline void wick_compile_end(void);

/* Runtime events. A collection is a scope too, and the scopes inside it are its phases. */
static inline void wick_gc_begin(const char *kind);
static inline void wick_gc_end(size_t freed_bytes);
/* The world has just stopped, which took this long. */
static inline void wick_safepoint(uint64_t nanoseconds);
/* `count` dynamic calls from here, with these concrete types, went to `target`. */
static inline void wick_dispatch(const char *signature, const char *target, uint64_t count);
/* The function here, with these concrete types, was called `count` more times. */
static inline void wick_calls(const char *signature, uint64_t count);
/* `count` conversions here allocated `bytes` between them. */
static inline void wick_convert(const char *signature, int is_implicit, size_t bytes,
                                uint64_t count);
/* An object of the runtime's collected heap. */
static inline void wick_object_alloc(uintptr_t address, const char *type, size_t requested,
                                     size_t allocated);
static inline void wick_object_free(uintptr_t address);
/* For a tracing collector that does not move objects, in place of those two. After marking, with
 * the other threads stopped, wick asks for the fate of each object. One that is settled is not
 * asked about again until a full sweep. */
static inline void wick_object_track(uintptr_t address, const char *type, size_t requested,
                                     size_t allocated);
static inline void wick_object_sweep(wick_fate (*fate_of)(uintptr_t address), int is_full);
/* Names generated code, in place of any that was there. It is unwound by its frame pointer. */
static inline void wick_code_load(const void *start, size_t size, const char *name,
                                  const char *file, unsigned line);
static inline void wick_code_unload(const void *start, size_t size);
/* Generated code as an ELF object whose section headers have its addresses, as for GDB's JIT
 * interface. Its DWARF names it and its .eh_frame unwinds it. It must never move or be unloaded. */
static inline void wick_code_load_object(const void *object, size_t size);

/* All that follows is private. */

struct wick_site_ {
    const char *name, *file;
    uint64_t line;
};

/* Programs are compiled against this: add at the end only, and give a longer table a new symbol. */
struct wick_agent_ {
    void (*site_begin)(const struct wick_site_ *);
    void (*scope_begin)(const char *);
    void (*scope_end)(void);
    void (*unit_begin)(const char *);
    void (*unit_tag)(const char *, const char *);
    void (*unit_backing)(ptrdiff_t);
    void (*unit_end)(void);
    wick_unit (*unit_current)(void);
    void (*unit_enter)(wick_unit);
    void (*unit_leave)(void);
    void (*task_switch)(uint64_t);
    wick_region (*region_create)(const char *);
    void (*region_alloc)(wick_region, size_t, size_t);
    void (*region_backing)(wick_region, ptrdiff_t);
    void (*region_destroy)(wick_region);
    wick_mark (*region_mark)(wick_region);
    void (*region_rewind)(wick_region, wick_mark);
    void (*region_alloc_block)(wick_region, uintptr_t, size_t, size_t);
    void (*region_free_block)(wick_region, uintptr_t);
    void (*counter)(const char *, uint64_t);
    void (*pause)(int);
    void (*gc_begin)(const char *);
    void (*gc_end)(size_t);
    void (*safepoint)(uint64_t);
    void (*dispatch)(const char *, const char *, uint64_t);
    void (*convert)(const char *, int, size_t, uint64_t);
    void (*object_alloc)(uintptr_t, const char *, size_t, size_t);
    void (*object_free)(uintptr_t);
    void (*code_load)(const void *, size_t, const char *, const char *, unsigned);
    void (*object_track)(uintptr_t, const char *, size_t, size_t);
    void (*object_sweep)(wick_fate (*)(uintptr_t), int);
    void (*compile_begin)(const char *);
    void (*compile_end)(void);
    void (*calls)(const char *, uint64_t);
    void (*code_load_object)(const void *, size_t);
};

/* Keeps casts and null pointers clear of the warnings that C++ projects turn on. */
#ifdef __cplusplus
#define WICK_NULL_ nullptr
#define WICK_CAST_(type, value) reinterpret_cast<type>(value)
#else
#define WICK_NULL_ NULL
#define WICK_CAST_(type, value) ((type)(value))
#endif

#if defined(__linux__) && defined(__x86_64__) && defined(__GNUC__) && !defined(WICK_DISABLE)

#ifdef __cplusplus
extern "C" {
#endif

/* Weak, so that a C library which keeps them in libdl needs no flag. */
static void *wick_dlsym_(void *, const char *) __attribute__((weakref("dlsym")));
static char *wick_dlerror_(void) __attribute__((weakref("dlerror")));

/* One for each executable or library: the agent's table, 0 if there is none, 1 until that is known.
 */
extern uintptr_t wick_table_;
__attribute__((weak, visibility("hidden"))) uintptr_t wick_table_ = 1;

__attribute__((noinline, cold, unused)) static uintptr_t wick_look_up_(void) {
    void *table = WICK_NULL_;
    if (wick_dlsym_ && wick_dlerror_ && !(table = wick_dlsym_(WICK_NULL_, "wick_agent_1")))
        wick_dlerror_(); /* or the program would find this failure there */
    __atomic_store_n(&wick_table_, WICK_CAST_(uintptr_t, table), __ATOMIC_RELAXED);
    return WICK_CAST_(uintptr_t, table);
}

#ifdef __cplusplus
}
#endif

#define WICK_INLINE_ static inline __attribute__((always_inline, artificial, unused))

WICK_INLINE_ const struct wick_agent_ *wick_find_(void) {
    uintptr_t table = __atomic_load_n(&wick_table_, __ATOMIC_RELAXED);
    if (__builtin_expect(table == 0, 1))
        return WICK_NULL_;
    return WICK_CAST_(const struct wick_agent_ *, table == 1 ? wick_look_up_() : table);
}

/* The empty statement rules out a tail call, which would take the caller out of the stack. */
#define WICK_CALL_(call)                            \
    const struct wick_agent_ *agent = wick_find_(); \
    if (__builtin_expect(agent != WICK_NULL_, 0)) { \
        agent->call;                                \
        __asm__ __volatile__("");                   \
    }

#define WICK_ASK_(call)                             \
    uint64_t answer = 0;                            \
    const struct wick_agent_ *agent = wick_find_(); \
    if (__builtin_expect(agent != WICK_NULL_, 0)) { \
        answer = agent->call;                       \
        __asm__ __volatile__("");                   \
    }                                               \
    return answer;

WICK_INLINE_ const struct wick_agent_ *wick_site_begin_(const struct wick_site_ *site) {
    WICK_CALL_(site_begin(site))
    return agent;
}

WICK_INLINE_ void wick_site_end_(const struct wick_agent_ *const *agent) {
    if (__builtin_expect(*agent != WICK_NULL_, 0))
        (*agent)->scope_end();
}

#define WICK_JOIN_(left, right) left##right
#define WICK_SCOPE_NUMBERED_(name, number)                                                         \
    static const struct wick_site_ WICK_JOIN_(wick_site_, number) = {"" name, __FILE__, __LINE__}; \
    __attribute__((cleanup(wick_site_end_), unused)) const struct wick_agent_ *const WICK_JOIN_(   \
        wick_scope_, number) = wick_site_begin_(&WICK_JOIN_(wick_site_, number))
#define WICK_SCOPE(name) WICK_SCOPE_NUMBERED_(name, __COUNTER__)

#else

#define WICK_INLINE_ static inline
/* Never runs, but mentions the arguments, which would otherwise be warned of. */
#define WICK_CALL_(call)                          \
    const struct wick_agent_ *agent = WICK_NULL_; \
    if (0)                                        \
        agent->call;
#define WICK_ASK_(call) WICK_CALL_(call) return 0;
#define WICK_SCOPE(name) (void)sizeof("" name)

#endif

/* clang-format off */
WICK_INLINE_ void wick_unit_begin(const char *name) { WICK_CALL_(unit_begin(name)) }
WICK_INLINE_ void wick_unit_tag(const char *key, const char *value) { WICK_CALL_(unit_tag(key, value)) }
WICK_INLINE_ void wick_unit_backing(ptrdiff_t bytes) { WICK_CALL_(unit_backing(bytes)) }
WICK_INLINE_ void wick_unit_end(void) { WICK_CALL_(unit_end()) }
WICK_INLINE_ wick_unit wick_unit_current(void) { WICK_ASK_(unit_current()) }
WICK_INLINE_ void wick_unit_enter(wick_unit unit) { WICK_CALL_(unit_enter(unit)) }
WICK_INLINE_ void wick_unit_leave(void) { WICK_CALL_(unit_leave()) }
WICK_INLINE_ void wick_scope_begin(const char *name) { WICK_CALL_(scope_begin(name)) }
WICK_INLINE_ void wick_scope_end(void) { WICK_CALL_(scope_end()) }
WICK_INLINE_ void wick_task_switch(uint64_t task) { WICK_CALL_(task_switch(task)) }
WICK_INLINE_ wick_region wick_region_create(const char *category) { WICK_ASK_(region_create(category)) }
WICK_INLINE_ void wick_region_alloc(wick_region region, size_t requested, size_t allocated) {
    WICK_CALL_(region_alloc(region, requested, allocated))
}
WICK_INLINE_ void wick_region_backing(wick_region region, ptrdiff_t bytes) {
    WICK_CALL_(region_backing(region, bytes))
}
WICK_INLINE_ void wick_region_destroy(wick_region region) { WICK_CALL_(region_destroy(region)) }
WICK_INLINE_ wick_mark wick_region_mark(wick_region region) { WICK_ASK_(region_mark(region)) }
WICK_INLINE_ void wick_region_rewind(wick_region region, wick_mark mark) {
    WICK_CALL_(region_rewind(region, mark))
}
WICK_INLINE_ void wick_region_alloc_block(wick_region region, uintptr_t address, size_t requested,
                                          size_t allocated) {
    WICK_CALL_(region_alloc_block(region, address, requested, allocated))
}
WICK_INLINE_ void wick_region_free_block(wick_region region, uintptr_t address) {
    WICK_CALL_(region_free_block(region, address))
}
WICK_INLINE_ void wick_counter(const char *name, uint64_t value) { WICK_CALL_(counter(name, value)) }
WICK_INLINE_ void wick_pause(void) { WICK_CALL_(pause(1)) }
WICK_INLINE_ void wick_resume(void) { WICK_CALL_(pause(0)) }
WICK_INLINE_ void wick_compile_begin(const char *name) { WICK_CALL_(compile_begin(name)) }
WICK_INLINE_ void wick_compile_end(void) { WICK_CALL_(compile_end()) }
WICK_INLINE_ void wick_calls(const char *signature, uint64_t count) { WICK_CALL_(calls(signature, count)) }
WICK_INLINE_ void wick_code_load_object(const void *object, size_t size) {
    WICK_CALL_(code_load_object(object, size))
}
WICK_INLINE_ void wick_gc_begin(const char *kind) { WICK_CALL_(gc_begin(kind)) }
WICK_INLINE_ void wick_gc_end(size_t freed_bytes) { WICK_CALL_(gc_end(freed_bytes)) }
WICK_INLINE_ void wick_safepoint(uint64_t nanoseconds) { WICK_CALL_(safepoint(nanoseconds)) }
WICK_INLINE_ void wick_dispatch(const char *signature, const char *target, uint64_t count) {
    WICK_CALL_(dispatch(signature, target, count))
}
WICK_INLINE_ void wick_convert(const char *signature, int is_implicit, size_t bytes, uint64_t count) {
    WICK_CALL_(convert(signature, is_implicit, bytes, count))
}
WICK_INLINE_ void wick_object_alloc(uintptr_t address, const char *type, size_t requested,
                                    size_t allocated) {
    WICK_CALL_(object_alloc(address, type, requested, allocated))
}
WICK_INLINE_ void wick_object_free(uintptr_t address) { WICK_CALL_(object_free(address)) }
WICK_INLINE_ void wick_object_track(uintptr_t address, const char *type, size_t requested,
                                    size_t allocated) {
    WICK_CALL_(object_track(address, type, requested, allocated))
}
WICK_INLINE_ void wick_object_sweep(wick_fate (*fate_of)(uintptr_t address), int is_full) {
    WICK_CALL_(object_sweep(fate_of, is_full))
}
WICK_INLINE_ void wick_code_load(const void *start, size_t size, const char *name, const char *file,
                                 unsigned line) {
    WICK_CALL_(code_load(start, size, name ? name : "", file, line))
}
WICK_INLINE_ void wick_code_unload(const void *start, size_t size) {
    WICK_CALL_(code_load(start, size, WICK_NULL_, WICK_NULL_, 0))
}
/* clang-format on */

#endif
