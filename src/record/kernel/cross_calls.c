#include "record/kernel/cross_calls.h"

#include "record/kernel/counted_events.h"
#include "record/kernel/taps.h"
#include "symbols/kernel_symbols.h"

enum {
    RING_SIZE = 32 << 20,
    STACK_SIZE = 16 << 10,
};

#define SHOOTDOWN "TLB shootdown"
#define FUNCTION_CALL "function call"
#define QUEUE_HANDLER "generic_smp_call_function_single_interrupt"
// The kernel's TLB_REMOTE_SEND_IPI. The other reasons are local, or on the receiving side.
#define SENT_FLUSHES "reason == 4 && " TRACEPOINT_OUTSIDE_INTERRUPTS

// The positions of a tap's fields.
enum {
    FUNCTION,
    TARGET
};

struct cross_calls {
    struct counted_events events;
    struct taps taps;
    ARRAY(uint64_t) queued; // the latest function, by the sending CPU
};

static const char *reason_for(const char *function) {
    static const char *const reasons[][2] = {
        {"flush_tlb_func", SHOOTDOWN},
        {"do_flush_tlb_all", SHOOTDOWN},
        {"do_kernel_range_flush", SHOOTDOWN},
        {"sched_ttwu_pending", "wake-up"},
        {"ipi_mb", "membarrier"},
        {"ipi_sync_core", "membarrier"},
        {"ipi_rseq", "membarrier"},
        {"ipi_sync_rq_state", "membarrier"},
        {"do_sync_core", "code modification"},
        {QUEUE_HANDLER, FUNCTION_CALL},
    };
    for (size_t row = 0; function && row < COUNT_OF(reasons); row++)
        if (strcmp(function, reasons[row][0]) == 0)
            return reasons[row][1];
    return function ? function : FUNCTION_CALL;
}

static uint64_t *queued_on(struct cross_calls *calls, int cpu) {
    ARRAY_EXTEND(calls->queued, (size_t)cpu + 1);
    return &calls->queued.items[cpu];
}

static void on_queued(struct perf_listener *listener, const struct perf_sample *sample) {
    struct tap *tap = (struct tap *)listener;
    *queued_on(tap->owner, sample->cpu) = tracepoint_number(tap->fields[FUNCTION], sample);
}

static void add(struct cross_calls *calls, const struct perf_sample *sample, const char *reason,
                uint64_t count) {
    counted_events_add(&calls->events, sample, counted_stack_of(sample),
                       trace_writer_string(calls->events.recording->writer, reason), count);
}

static void add_sent(struct tap *tap, const struct perf_sample *sample, uint64_t count) {
    struct cross_calls *calls = tap->owner;
    uint64_t handler = tracepoint_number(tap->fields[FUNCTION], sample);
    uint64_t *queued = queued_on(calls, sample->cpu);
    const char *function = kernel_symbols_name(handler);
    if (function && *queued && strcmp(function, QUEUE_HANDLER) == 0)
        function = kernel_symbols_name(*queued);
    *queued = 0;
    add(calls, sample, handler ? reason_for(function) : "reschedule", count);
}

// A CPU also interrupts itself, to put work off. That is no cross call, and perf causes some.
static void on_sent_to_one(struct perf_listener *listener, const struct perf_sample *sample) {
    struct tap *tap = (struct tap *)listener;
    if (tracepoint_number(tap->fields[TARGET], sample) != (uint64_t)sample->cpu)
        add_sent(tap, sample, 1);
}

static void on_sent_to_many(struct perf_listener *listener, const struct perf_sample *sample) {
    struct tap *tap = (struct tap *)listener;
    size_t size;
    const char *mask = tracepoint_bytes(tap->fields[TARGET], sample, &size);
    uint64_t count = 0;
    for (size_t index = 0; index < size; index++)
        count += (uint64_t)__builtin_popcount((unsigned char)mask[index]);
    add_sent(tap, sample, count);
}

static void on_flush(struct perf_listener *listener, const struct perf_sample *sample) {
    add(((struct tap *)listener)->owner, sample, SHOOTDOWN, 1);
}

static void on_lost(struct perf_listener *listener) {
    struct cross_calls *calls = ((struct tap *)listener)->owner;
    calls->queued.count = 0;
}

#define WITH_STACKS .stack_size = STACK_SIZE, .wants_kernel_frames = true

static const struct tap_plan full_plans[] = {
    {"csd",
     "csd_queue_cpu",
     on_queued,
     {"func"},
     TRACEPOINT_OUTSIDE_INTERRUPTS,
     .on_lost = on_lost},
    {"ipi",
     "ipi_send_cpu",
     on_sent_to_one,
     {"callback", "cpu"},
     TRACEPOINT_OUTSIDE_INTERRUPTS,
     WITH_STACKS},
    {"ipi",
     "ipi_send_cpumask",
     on_sent_to_many,
     {"callback", "cpumask"},
     TRACEPOINT_OUTSIDE_INTERRUPTS,
     WITH_STACKS},
};

static const struct tap_plan flush_plan = {"tlb", "tlb_flush", on_flush, .filter = SENT_FLUSHES,
                                           WITH_STACKS};

static bool has_all_reasons(struct error *error) {
    for (size_t row = 0; row < COUNT_OF(full_plans); row++)
        if (!tracepoint_has(full_plans[row].group, full_plans[row].name, NULL, error))
            return false;
    return true;
}

static bool open_all(struct taps *taps, struct error *error) {
    for (size_t row = 0; row < COUNT_OF(full_plans); row++)
        if (!taps_add(taps, &full_plans[row], error))
            return false;
    return true;
}

static void flush(void *state) {
    counted_events_flush(&((struct cross_calls *)state)->events);
}

static void close_cross_calls(void *state) {
    struct cross_calls *calls = state;
    flush(calls);
    taps_close(&calls->taps);
    free(calls->queued.items);
    free(calls);
}

static void *open_cross_calls(struct recording *recording, struct error *error) {
    struct cross_calls *calls = allocate_zeroed(1, sizeof *calls);
    calls->events = (struct counted_events){.recording = recording, .source = SOURCE_CROSS_CALLS};
    bool has_all = has_all_reasons(error);
    calls->taps = (struct taps){recording, SOURCE_CROSS_CALLS, RING_SIZE, .owner = calls};
    if (has_all ? !open_all(&calls->taps, error) : !taps_add(&calls->taps, &flush_plan, error)) {
        close_cross_calls(calls);
        return NULL;
    }
    calls->events.kind = recording_kind(recording, KIND_CROSS_CALLS, "count", SHAPE_EVENT);
    recording_add_source(recording, SOURCE_CROSS_CALLS,
                         has_all ? "every one sent outside an interrupt, from the ipi tracepoints"
                                 : "TLB shootdowns, from tlb:tlb_flush");
    if (!has_all)
        recording_note(recording, SOURCE_CROSS_CALLS,
                       "cross calls are only TLB shootdowns, one for each flush however many CPUs "
                       "it reaches: the rest needs Linux 6.5");
    else if (!kernel_symbols_prepare())
        recording_note(recording, SOURCE_CROSS_CALLS,
                       "most cross calls lack their reason, since /proc/kallsyms hides its "
                       "addresses: see kernel.kptr_restrict");
    return calls;
}

static struct capability capability(void) {
    struct error error;
    if (has_all_reasons(&error))
        return capability_found("cross-calls", CAPABILITY_AVAILABLE, NULL, "with their reasons");
    return tracepoint_has(flush_plan.group, flush_plan.name, NULL, &error)
               ? capability_found("cross-calls", CAPABILITY_LIMITED, "use Linux 6.5 or later",
                                  "only TLB shootdowns")
               : capability_found("cross-calls", CAPABILITY_LIMITED, "run wick as root", "none: %s",
                                  error.message);
}

const struct watcher cross_calls_watcher = {.source = SOURCE_CROSS_CALLS,
                                            .open = open_cross_calls,
                                            .flush = flush,
                                            .close = close_cross_calls,
                                            .capability = capability};
