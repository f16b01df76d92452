#include "record/kernel/faults.h"

#include "record/kernel/counted_events.h"
#include "record/perf/perf.h"

enum {
    RING_SIZE = 32 << 20,
    WHOLE_STACK = 16 << 10,
    INNER_STACK = 128,
};

struct fault_listener {
    struct perf_listener listener;
    struct faults *faults;
    trace_string label;
};

struct begun_fault {
    uint64_t address;
    struct counted_stack stack;
};

struct faults {
    struct counted_events events;
    struct fault_listener minor, major, begun;
    struct map begun_by_tid;
};

static void on_begun(struct perf_listener *listener, const struct perf_sample *sample) {
    struct faults *faults = ((struct fault_listener *)listener)->faults;
    struct begun_fault *begun = map_get_pointer(&faults->begun_by_tid, sample->thread->row.tid);
    if (!begun) {
        begun = allocate_zeroed(1, sizeof *begun);
        map_put(&faults->begun_by_tid, sample->thread->row.tid, (uint64_t)begun);
    }
    *begun = (struct begun_fault){sample->address, counted_stack_of(sample)};
}

static void on_served(struct perf_listener *listener, const struct perf_sample *sample) {
    struct fault_listener *served = (struct fault_listener *)listener;
    struct faults *faults = served->faults;
    struct begun_fault *begun = map_get_pointer(&faults->begun_by_tid, sample->thread->row.tid);
    bool has_stack = begun && begun->stack.row && begun->address == sample->address;
    counted_events_add(&faults->events, sample, has_stack ? begun->stack : counted_stack_of(sample),
                       served->label, 1);
    if (begun)
        begun->stack.row = 0;
}

// `label` is NULL for the beginnings.
static bool listen_for(struct faults *faults, struct fault_listener *target, uint64_t event,
                       const char *label, struct error *error) {
    struct recording *recording = faults->events.recording;
    *target =
        (struct fault_listener){.listener = {.source = SOURCE_FAULTS,
                                             .is_spare = !label,
                                             .ring_size = RING_SIZE,
                                             .attributes = {.type = PERF_TYPE_SOFTWARE,
                                                            .config = event,
                                                            .sample_period = 1,
                                                            .sample_type = PERF_SAMPLE_ADDR},
                                             .on_sample = label ? on_served : on_begun},
                                .faults = faults,
                                .label = label ? trace_writer_string(recording->writer, label) : 0};
    perf_listener_want_stacks(&target->listener, label ? INNER_STACK : WHOLE_STACK);
    return perf_listen(recording->perf, &target->listener, error);
}

static void *open_faults(struct recording *recording, struct error *error) {
    struct faults *faults = allocate_zeroed(1, sizeof *faults);
    faults->events = (struct counted_events){.recording = recording, .source = SOURCE_FAULTS};
    if (!listen_for(faults, &faults->minor, PERF_COUNT_SW_PAGE_FAULTS_MIN, "minor", error) ||
        !listen_for(faults, &faults->major, PERF_COUNT_SW_PAGE_FAULTS_MAJ, "major", error) ||
        !listen_for(faults, &faults->begun, PERF_COUNT_SW_PAGE_FAULTS, NULL, error)) {
        perf_withdraw(recording->perf, &faults->minor.listener);
        perf_withdraw(recording->perf, &faults->major.listener);
        free(faults);
        return NULL;
    }
    faults->events.kind = recording_kind(recording, KIND_FAULTS, "count", SHAPE_EVENT);
    recording_add_source(recording, SOURCE_FAULTS, "every page fault, from perf");
    if (recording->perf->access != PERF_KERNEL)
        recording_note(recording, SOURCE_FAULTS,
                       "page faults inside system calls are left out: they need root");
    return faults;
}

static void thread_ended(void *state, struct thread *thread, uint64_t time) {
    (void)time;
    free((void *)map_remove(&((struct faults *)state)->begun_by_tid, thread->row.tid));
}

static void flush(void *state) {
    counted_events_flush(&((struct faults *)state)->events);
}

static void close_faults(void *state) {
    struct faults *faults = state;
    flush(faults);
    MAP_EACH (entry, faults->begun_by_tid)
        free((void *)entry->value);
    map_clear(&faults->begun_by_tid);
    free(faults);
}

static struct capability capability(void) {
    struct error error;
    enum perf_access access = perf_probe(&error);
    if (access == PERF_KERNEL)
        return capability_found("faults", CAPABILITY_AVAILABLE, NULL, "every page fault");
    return access == PERF_USER
               ? capability_found("faults", CAPABILITY_LIMITED, "run wick as root",
                                  "every page fault, except those inside system calls")
               : capability_found("faults", CAPABILITY_LIMITED, NULL, "none: %s", error.message);
}

const struct watcher faults_watcher = {.source = SOURCE_FAULTS,
                                       .open = open_faults,
                                       .flush = flush,
                                       .thread_ended = thread_ended,
                                       .close = close_faults,
                                       .capability = capability};
