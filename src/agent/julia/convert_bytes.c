#include "agent/julia/convert_bytes.h"

#include "agent/channel.h"
#include "agent/julia/library.h"
#include "agent/julia/tasks.h"
#include "agent/julia/values.h"
#include "agent/state.h"

#include <string.h>

#define FEATURE "conversions"

enum {
    SEARCHED_WORDS = 1024,
    PROBE_SIZE = 1000,
    MAX_ROUNDING = 200,
    INTERVAL_WORD = 10, // in jl_gc_num_t
};

// A collection sets each thread's counter to minus the interval until the next.
static struct allocator {
    const volatile int64_t *_Atomic counter;
    int64_t carried; // what it allocated before the latest one
    uint64_t compiled_at;
} allocators[WIRE_MAX_SLOTS];
static _Atomic size_t allocator_count;
static _Thread_local struct allocator *own;

static const int64_t *(*thread_state)(void);
static const volatile int64_t *statistics;
static const volatile uint32_t *disablers; // threads that have turned the collector off
static void (*collect)(int kind);
static size_t counter_word;

static int64_t since_collection(const struct allocator *allocator) {
    return *allocator->counter + statistics[INTERVAL_WORD];
}

// The world is stopped, and in vain if the collector is off.
static void before_collection(int kind) {
    (void)kind;
    if (*disablers)
        return;
    for (size_t index = 0; index < allocator_count && index < WIRE_MAX_SLOTS; index++)
        if (allocators[index].counter)
            allocators[index].carried += since_collection(&allocators[index]);
}

// With the collector off, this only sets the thread's counter back.
HOOK static void hook_collect(int kind) {
    if (own && *disablers)
        own->carried += since_collection(own);
    collect(kind);
}

// No header gives the place of the counter, so this looks for the word that an allocation moves.
static bool find_counter(julia_value (*allocate_string)(size_t length)) {
    const volatile int64_t *state = thread_state();
    int64_t before[SEARCHED_WORDS];
    memcpy(before, (const void *)state, sizeof before);
    allocate_string(PROBE_SIZE);
    for (counter_word = 0; counter_word < SEARCHED_WORDS; counter_word++)
        if (before[counter_word] < 0 && before[counter_word] >= -statistics[INTERVAL_WORD] &&
            (uint64_t)state[counter_word] - (uint64_t)before[counter_word] - PROBE_SIZE <
                MAX_ROUNDING)
            return true;
    CHANNEL_NOTE(WIRE_DISPATCH, "not recorded in this Julia: " FEATURE
                                " (its count of allocated bytes was not found)");
    return false;
}

bool convert_bytes_start(void) {
    thread_state = julia_require(JULIA_RUNTIME, "ijl_get_ptls_states jl_get_ptls_states",
                                 WIRE_DISPATCH, FEATURE);
    void *allocate_string =
        julia_require(JULIA_RUNTIME, "ijl_alloc_string", WIRE_DISPATCH, FEATURE);
    void (*set_callback)(void (*)(int), int is_on) =
        julia_require(JULIA_RUNTIME, "ijl_gc_set_cb_pre_gc", WIRE_DISPATCH, FEATURE);
    statistics = julia_require(JULIA_RUNTIME, "gc_num", WIRE_DISPATCH, FEATURE);
    disablers = julia_require(JULIA_RUNTIME, "jl_gc_disable_counter", WIRE_DISPATCH, FEATURE);
    if (!thread_state || !allocate_string || !set_callback || !statistics || !disablers ||
        !find_counter(allocate_string) || !julia_tasks_follow_switches(WIRE_DISPATCH, FEATURE) ||
        !julia_hook(JULIA_RUNTIME, "ijl_gc_collect", hook_collect, &collect, WIRE_DISPATCH,
                    FEATURE))
        return false;
    set_callback(before_collection, true);
    return true;
}

static uint64_t own_mark(void) {
    return (uint64_t)(own->carried + since_collection(own)) << 1;
}

uint64_t convert_bytes_mark(void) {
    if (__builtin_expect(!own, 0)) {
        own = &allocators[allocator_count++ % WIRE_MAX_SLOTS];
        own->counter = thread_state() + counter_word;
        own->carried = -since_collection(own);
        own->compiled_at = 0;
    }
    return own_mark();
}

uint64_t convert_bytes_since(uint64_t mark) {
    uint64_t now = convert_bytes_mark();
    mark = mark > own->compiled_at ? mark : own->compiled_at;
    return now > mark ? (now - mark) >> 1 : 0;
}

bool convert_bytes_are_counted(void) {
    return own;
}

struct task_bytes convert_bytes_suspend(void) {
    return (struct task_bytes){own_mark(), own->compiled_at};
}

void convert_bytes_resume(struct task_bytes task) {
    uint64_t now = convert_bytes_mark();
    own->carried += (int64_t)(task.total - now) / 2;
    own->compiled_at = task.compiled_at;
}

void convert_bytes_skip_compiler(void) {
    if (own)
        own->compiled_at = own_mark();
}
