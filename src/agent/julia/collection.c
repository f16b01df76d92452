// Reports Julia's collections, from the request to stop the world until it runs again.
//
// Julia's own callbacks are left to the program: the first comes when the world has already
// stopped, and the last only after the finalizers. A collection makes one pass of marking and
// sweeping, or two if it is asked to be full. It neither throws nor switches tasks.
#include "agent/channel.h"
#include "agent/julia/parts.h"
#include "agent/julia/values.h"
#include "agent/runtime_spans.h"
#include "agent/state.h"

// jl_gc_num_t, with room to spare. A function that returns it writes only as much as it has.
struct statistics {
    uint64_t words[64];
};

// Where it keeps what is needed, in words.
static const struct layout {
    int minor_version;
    size_t allocated, pauses_and_full_sweeps, time_to_safepoint, total_mark_time;
} layouts[] = {{10, 0, 11, 14, 20}, {12, 0, 11, 14, 24}}, *layout;

static struct statistics (*read_statistics)(void);
static int64_t (*read_live_bytes)(void);

static int (*stop_world)(julia_value task);
static int (*collect)(void *thread_state, int kind);
static void (*resume_world)(void);
static uint64_t (*read_clock)(void);

static _Thread_local struct {
    uint64_t requested; // the stamp of the latest request to stop the world
    bool is_open, is_marking, is_full;
    uint64_t total_mark_time; // before this pass
    int64_t freed;
} collection;

static void change_phase(const char *name) {
    phase_end(WIRE_GC);
    phase_begin(WIRE_GC, name, agent_stamp());
}

// Several threads may ask at once, and only one of them collects.
HOOK static int hook_stop_world(julia_value task) {
    collection.requested = agent_stamp();
    return stop_world(task);
}

__attribute__((noinline)) static void report_safepoint(const void *frame) {
    if (layout)
        collection_safepoint(read_statistics().words[layout->time_to_safepoint], frame);
}

// Written once the world has stopped, so that the walk of the stack is no part of the latency.
static void open_collection(const void *frame) {
    collection.is_open = true;
    collection.is_full = false;
    collection.freed = 0;
    collection_begin(collection.requested, frame);
    phase_begin(WIRE_GC, "stopping the world", collection.requested);
    report_safepoint(frame);
}

struct pass {
    uint64_t full_sweeps;
    int64_t held_bytes;
};

static struct pass measure(void) {
    struct statistics statistics = read_statistics();
    collection.total_mark_time = statistics.words[layout->total_mark_time];
    return (struct pass){statistics.words[layout->pauses_and_full_sweeps] >> 32,
                         read_live_bytes() + (int64_t)statistics.words[layout->allocated]};
}

__attribute__((noinline)) static struct pass begin_pass(const void *frame) {
    if (!collection.is_open)
        open_collection(frame);
    change_phase(layout && read_clock ? "mark" : "mark and sweep");
    collection.is_marking = layout;
    return layout ? measure() : (struct pass){0};
}

// Julia has cleared its own count of freed bytes by now.
__attribute__((noinline)) static void end_pass(struct pass before) {
    collection.is_marking = false;
    if (!layout)
        return;
    struct pass after = measure();
    collection.is_full |= after.full_sweeps != before.full_sweeps;
    collection.freed += before.held_bytes - after.held_bytes;
}

HOOK static int hook_collect(void *thread_state, int kind) {
    struct pass before = begin_pass(__builtin_frame_address(0));
    int needs_another = collect(thread_state, kind);
    end_pass(before);
    return needs_another;
}

__attribute__((noinline)) static void notice_sweep(void) {
    if (read_statistics().words[layout->total_mark_time] == collection.total_mark_time)
        return;
    collection.is_marking = false;
    change_phase("sweep");
}

// Marking and sweeping are inlined into one function. It adds up the time of the first, and then
// reads the clock to time the second.
HOOK static uint64_t hook_read_clock(void) {
    if (collection.is_marking)
        notice_sweep();
    return read_clock();
}

__attribute__((noinline)) static void close_collection(void) {
    const char *kind = collection.is_full ? "full" : "incremental";
    collection.is_open = false;
    phase_end(WIRE_GC);
    collection_end(layout ? kind : NULL, collection.freed > 0 ? (uint64_t)collection.freed : 0);
}

// The world may have stopped in vain, if a thread turned the collector off before it arrived.
HOOK static void hook_resume_world(void) {
    if (collection.is_open)
        close_collection();
    else
        report_safepoint(__builtin_frame_address(0));
    resume_world();
}

static void learn_statistics(void) {
    read_statistics = julia_symbol(JULIA_RUNTIME, "ijl_gc_num").address;
    read_live_bytes = julia_symbol(JULIA_RUNTIME, "ijl_gc_live_bytes").address;
    for (size_t index = 0; index < sizeof layouts / sizeof *layouts; index++)
        if (layouts[index].minor_version == julia.minor_version && read_statistics &&
            read_live_bytes)
            layout = &layouts[index];
    if (layout)
        julia_hook(JULIA_RUNTIME, "ijl_hrtime", hook_read_clock, &read_clock, WIRE_GC,
                   "where marking ends and sweeping begins");
    else
        CHANNEL_NOTE(WIRE_GC, "not recorded in this Julia: the kind of each collection, the bytes "
                              "that it freed, where its marking ends, and the kind `safepoint`");
}

// The hook that opens a collection comes last, so that none is left open.
static void start(void) {
    const char *feature = "garbage collections";
    if (julia_hook(JULIA_RUNTIME, "jl_safepoint_start_gc", hook_stop_world, &stop_world, WIRE_GC,
                   feature) &&
        julia_hook(JULIA_RUNTIME, "jl_safepoint_end_gc", hook_resume_world, &resume_world, WIRE_GC,
                   feature) &&
        julia_hook(JULIA_RUNTIME, "_jl_gc_collect", hook_collect, &collect, WIRE_GC, feature)) {
        runtime_offers(WIRE_GC);
        learn_statistics();
    }
}

const struct julia_part julia_collection_part = {.sources = WIRE_GC, .start = start};
