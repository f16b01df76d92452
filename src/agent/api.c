// The calls of wick.h. Each becomes a record, and the recorder keeps the scopes, units and regions;
// only the list of tracked objects stays here. So no misuse can make the agent go wrong, and a
// killed program leaves nothing unsent.
#include "agent/api.h"
#include "agent/channel.h"

#include "agent/code_objects.h"
#include "agent/names.h"
#include "agent/runtime_spans.h"
#include "agent/start.h"
#include "agent/tracked.h"

#define CALLER __builtin_frame_address(0)

// Of the handles that it gives out. A forked child goes on from its parent's count.
static _Atomic uint64_t last_handle;

uint64_t api_last_handle(void) {
    return last_handle;
}

// For a cost, as against what the recorder needs to know even while none is recorded.
static struct thread *thread_for_cost(enum wire_flag source) {
    struct thread *thread = thread_for(source);
    return thread && agent_records_costs(agent_stamp()) ? thread : NULL;
}

// Code stacks are what makes the heap costly to record, so they come and go with it.
static void write_at(struct thread *thread, enum record_type type, const uint64_t *fields,
                     size_t count, const void *frame) {
    if (type < RECORD_FIRST_RUNTIME && !(agent_settings.flags & WIRE_HEAP)) {
        ring_write(&thread->events, type, WIRE_NO_STACK, fields, count, NULL, 0);
        return;
    }
    uint64_t stamp = agent_stamp_after();
    thread_take_stack(thread, frame);
    thread_write_with_stack(thread, type, stamp, fields, count);
}

#define WRITE_AT(thread, type, ...)                         \
    write_at(thread, type, (const uint64_t[]){__VA_ARGS__}, \
             sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t), CALLER)

// The arguments may use `thread`, and are evaluated only if the source is on.
#define WRITE(source, type, ...)                               \
    do {                                                       \
        struct thread *thread = thread_for(source);            \
        if (thread)                                            \
            RING_WRITE(&thread->events, type, 0, __VA_ARGS__); \
    } while (0)

static uint32_t name(struct thread *thread, const char *text) {
    return names_number(thread, text, WIRE_NO_NAME);
}

// The thread, if it can write a quick record without any call. A scope's two ends are otherwise
// mostly the saving of registers for calls that are not made.
static inline struct thread *ready_thread(void) {
    struct thread *thread = thread_own;
    bool is_ready = atomic_load_explicit(&agent_process.has_quick_scopes, memory_order_relaxed) &&
                    thread && ring_has_room(&thread->events, sizeof(struct wire_quick_record));
    return __builtin_expect(is_ready, 1) ? thread : NULL;
}

__attribute__((noinline)) static void begin_site_slowly(const struct wick_site_ *site) {
    struct thread *thread = thread_for(WIRE_SCOPES);
    if (!thread)
        return;
    uint32_t number = names_site_number(site);
    if (thread->names[number] != names_site_key(site))
        number = names_send(thread, number, names_site_key(site), site);
    ring_write_quick(&thread->events, RECORD_QUICK_BEGIN, number, agent_stamp());
}

// Scopes concern one thread, so their stamps need no fence.
static void site_begin(const struct wick_site_ *site) {
    struct thread *thread = ready_thread();
    uint32_t number = names_site_number(site);
    if (thread && thread->names[number] == names_site_key(site))
        ring_write_quick(&thread->events, RECORD_QUICK_BEGIN, number, __builtin_ia32_rdtsc());
    else
        begin_site_slowly(site);
}

void api_scope_begin(const char *text) {
    struct thread *thread = thread_for(WIRE_SCOPES);
    if (!thread)
        return;
    uint32_t number = name(thread, text);
    ring_write_quick(&thread->events, RECORD_QUICK_BEGIN, number, agent_stamp());
}

__attribute__((noinline)) static void end_scope_slowly(void) {
    struct thread *thread = thread_for(WIRE_SCOPES);
    if (thread)
        ring_write_quick(&thread->events, RECORD_QUICK_END, 0, agent_stamp());
}

void api_scope_end(void) {
    struct thread *thread = ready_thread();
    if (thread)
        ring_write_quick(&thread->events, RECORD_QUICK_END, 0, __builtin_ia32_rdtsc());
    else
        end_scope_slowly();
}

void api_unit_begin(const char *text) {
    WRITE(WIRE_SCOPES, RECORD_UNIT_BEGIN, name(thread, text));
}

static void unit_tag(const char *key, const char *value) {
    names_write_tag(thread_for(WIRE_SCOPES), key, value);
}

static void unit_backing(ptrdiff_t bytes) {
    struct thread *thread = thread_for(WIRE_SCOPES);
    if (thread)
        WRITE_AT(thread, RECORD_UNIT_BACKING, (uint64_t)bytes);
}

void api_unit_end(void) {
    WRITE(WIRE_SCOPES, RECORD_UNIT_END, 0);
}

static wick_unit unit_current(void) {
    wick_unit handle = 0;
    WRITE(WIRE_SCOPES, RECORD_UNIT_HANDLE, handle = ++last_handle);
    return handle;
}

static void unit_enter(wick_unit unit) {
    WRITE(WIRE_SCOPES, RECORD_UNIT_ENTER, unit);
}

static void unit_leave(void) {
    WRITE(WIRE_SCOPES, RECORD_UNIT_LEAVE, 0);
}

static void task_switch(uint64_t task) {
    WRITE(WIRE_SCOPES, RECORD_TASK, task);
}

static wick_region region_create(const char *category) {
    struct thread *thread = thread_for(WIRE_SCOPES);
    wick_region region = thread ? ++last_handle : 0;
    if (thread)
        WRITE_AT(thread, RECORD_REGION_CREATE, region, name(thread, category));
    return region;
}

static void region_alloc(wick_region region, size_t requested, size_t allocated) {
    struct thread *thread = thread_for(WIRE_SCOPES);
    if (thread)
        WRITE_AT(thread, RECORD_REGION_ALLOCATE, region, requested, allocated);
}

static void region_backing(wick_region region, ptrdiff_t bytes) {
    struct thread *thread = thread_for(WIRE_SCOPES);
    if (thread)
        WRITE_AT(thread, RECORD_REGION_BACKING, region, (uint64_t)bytes);
}

static void region_destroy(wick_region region) {
    WRITE(WIRE_SCOPES, RECORD_REGION_DESTROY, region);
}

static wick_mark region_mark(wick_region region) {
    wick_mark mark = 0;
    WRITE(WIRE_SCOPES, RECORD_REGION_MARK, region, mark = ++last_handle);
    return mark;
}

static void region_rewind(wick_region region, wick_mark mark) {
    WRITE(WIRE_SCOPES, RECORD_REGION_REWIND, region, mark);
}

static void region_alloc_block(wick_region region, uintptr_t address, size_t requested,
                               size_t allocated) {
    struct thread *thread = thread_for(WIRE_SCOPES);
    if (thread)
        WRITE_AT(thread, RECORD_BLOCK_ALLOCATE, region, requested, allocated, address);
}

static void region_free_block(wick_region region, uintptr_t address) {
    WRITE(WIRE_SCOPES, RECORD_BLOCK_FREE, region, address);
}

static void counter(const char *text, uint64_t value) {
    WRITE(WIRE_SCOPES, RECORD_COUNTER, name(thread, text), value);
}

static void set_paused(int is_pause) {
    int before = agent_pauses;
    while ((is_pause || before) &&
           !atomic_compare_exchange_weak(&agent_pauses, &before, before + (is_pause ? 1 : -1)))
        continue;
    WRITE(WIRE_ANY, RECORD_PAUSE, (uint64_t)is_pause);
    // Counters have no stamps: the recorder reads them as it plays the record.
    struct thread *counted = before <= !is_pause ? thread_for(WIRE_INSTRUCTIONS) : NULL;
    if (counted && !ring_wait_until_played(&counted->events))
        CHANNEL_NOTE_ONCE(WIRE_INSTRUCTIONS, "counts around a pause are not exact: the recorder "
                                             "did not read them in time");
}

static void gc_begin(const char *kind) {
    struct thread *thread = thread_for(WIRE_GC);
    if (thread)
        WRITE_AT(thread, RECORD_GC_BEGIN, name(thread, kind));
}

static void gc_end(size_t freed_bytes) {
    WRITE(WIRE_GC, RECORD_GC_END, freed_bytes);
}

static void safepoint(uint64_t nanoseconds) {
    struct thread *thread = thread_for_cost(WIRE_GC);
    if (thread)
        WRITE_AT(thread, RECORD_SAFEPOINT, nanoseconds);
}

static void dispatch(const char *signature, const char *target, uint64_t count) {
    struct thread *thread = thread_for_cost(WIRE_DISPATCH);
    if (!thread)
        return;
    uint32_t first = name(thread, signature);
    WRITE_AT(thread, RECORD_DISPATCH, first, count, names_number(thread, target, first));
}

static void calls(const char *signature, uint64_t count) {
    struct thread *thread = thread_for_cost(WIRE_CALLS);
    if (thread)
        WRITE_AT(thread, RECORD_CALLS, name(thread, signature), count);
}

static void compile_begin(const char *text) {
    compilation_begin(text, CALLER);
    __asm__ volatile(""); // no tail call: the frame must outlast the walk
}

static void convert(const char *signature, int is_implicit, size_t bytes, uint64_t count) {
    struct thread *thread = thread_for_cost(WIRE_DISPATCH);
    if (thread)
        WRITE_AT(thread, RECORD_CONVERT, name(thread, signature), count, is_implicit != 0, bytes);
}

static void object_alloc(uintptr_t address, const char *type, size_t requested, size_t allocated) {
    struct thread *thread = thread_for_cost(WIRE_OBJECTS);
    if (thread)
        WRITE_AT(thread, RECORD_OBJECT_ALLOCATE, address, requested, allocated, name(thread, type));
}

static void object_free(uintptr_t address) {
    WRITE(WIRE_OBJECTS, RECORD_OBJECT_FREE, address);
}

static void object_track(uintptr_t address, const char *type, size_t requested, size_t allocated) {
    struct thread *thread = thread_for(WIRE_OBJECTS);
    if (!thread)
        return;
    uint64_t stack = thread_take_stack(thread, CALLER);
    uint64_t key = call_stack_mix(call_stack_mix(names_key(type), stack), requested) + allocated;
    uint32_t number;
    if (repeats_find(&thread->repeats, WIRE_FIRST_OBJECT, stack ? key : 0, &number) ||
        tracked_define(thread, number, key, type ? type : "", requested, allocated))
        tracked_add(thread, number, address);
}

static void object_sweep(wick_fate (*fate_of)(uintptr_t address), int is_full) {
    struct thread *thread = thread_for(WIRE_OBJECTS);
    if (thread && fate_of)
        tracked_sweep(thread, fate_of, is_full);
}

static void code_load(const void *start, size_t size, const char *text, const char *file,
                      unsigned line) {
    WRITE(WIRE_ANY, RECORD_CODE, (uint64_t)start, size,
          text ? names_send(thread, 0, 0, &(struct wick_site_){text, file, line}) : WIRE_NO_NAME);
    // The same return addresses now mean other functions.
    unwinder_generation++;
}

static void code_load_object(const void *object, size_t size) {
    code_object_load(object, size, NULL, NULL);
}

__attribute__((visibility("default"))) const struct wick_agent_ wick_agent_1 = {
    .site_begin = site_begin,
    .scope_begin = api_scope_begin,
    .scope_end = api_scope_end,
    .unit_begin = api_unit_begin,
    .unit_tag = unit_tag,
    .unit_backing = unit_backing,
    .unit_end = api_unit_end,
    .unit_current = unit_current,
    .unit_enter = unit_enter,
    .unit_leave = unit_leave,
    .task_switch = task_switch,
    .region_create = region_create,
    .region_alloc = region_alloc,
    .region_backing = region_backing,
    .region_destroy = region_destroy,
    .region_mark = region_mark,
    .region_rewind = region_rewind,
    .region_alloc_block = region_alloc_block,
    .region_free_block = region_free_block,
    .counter = counter,
    .pause = set_paused,
    .gc_begin = gc_begin,
    .gc_end = gc_end,
    .safepoint = safepoint,
    .dispatch = dispatch,
    .convert = convert,
    .object_alloc = object_alloc,
    .object_free = object_free,
    .code_load = code_load,
    .object_track = object_track,
    .object_sweep = object_sweep,
    .compile_begin = compile_begin,
    .compile_end = compilation_end,
    .calls = calls,
    .code_load_object = code_load_object,
};
