#include "record/kernel/counters.h"

#include "record/kernel/counted_events.h"
#include "record/kernel/counter_names.h"
#include "record/perf/perf_rings.h"
#include "record/processes.h"
#include "record/stacks.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

enum {
    RING_SIZE = 32 << 20,
    STACK_SIZE = 16 << 10,
};

struct counter {
    struct perf_listener listener;
    struct counted_events events;
    struct counter_choice choice;
    ARRAY(int) descriptors; // copies, since perf closes its own before the last reading
    uint64_t sampled;
    bool was_paused;
};

struct counters {
    struct recording *recording;
    uint32_t pid, context; // of the program's first thread
    bool was_left_running;
    size_t count;
    struct counter items[];
};

static void on_sample(struct perf_listener *listener, const struct perf_sample *sample) {
    struct counter *counter = (struct counter *)listener;
    counter->sampled += counter->choice.period;
    counter->was_paused |= sample->thread->process->pauses > 0;
    counted_events_add(&counter->events, sample, counted_stack_of(sample), 0,
                       counter->choice.period);
}

// Pinned, since a counter that took turns with others would silently count only part of the time.
static struct perf_event_attr attributes_of(const struct counter_choice *choice) {
    return (struct perf_event_attr){.type = choice->type,
                                    .config = choice->config,
                                    .sample_period = choice->period,
                                    .pinned = choice->type != PERF_TYPE_SOFTWARE};
}

static bool can_sample(const char *name) {
    struct counter_choice choice;
    struct error ignored;
    counter_choose(&choice, name, 0, &ignored);
    struct perf_event_attr attributes = attributes_of(&choice);
    attributes.disabled = attributes.exclude_kernel = true;
    int descriptor = perf_open_event(attributes, 0, -1);
    return descriptor >= 0 && close(descriptor) == 0;
}

static bool explain_refusal(const struct counter_choice *choice, struct error *error) {
    if (choice->type == PERF_TYPE_SOFTWARE ||
        (errno != ENOENT && errno != EOPNOTSUPP && errno != EINVAL && errno != ENODEV))
        return false;
    return error_set(error, "this machine cannot count %s: %s", choice->name,
                     can_sample("cycles")
                         ? "its processor has no such counter"
                         : "it offers no hardware counters, as is usual in a virtual machine; "
                           "software ones such as cpu-clock and page-faults work");
}

static bool open_counter(struct counter *counter, struct recording *recording,
                         struct error *error) {
    const struct counter_choice *choice = &counter->choice;
    struct perf *perf = recording->perf;
    if (choice->needs_kernel && perf->access == PERF_USER)
        return error_set(error, "%s is counted in the kernel: run as root", choice->name);
    counter->listener = (struct perf_listener){.source = SOURCE_EVENTS,
                                               .ring_size = RING_SIZE,
                                               .attributes = attributes_of(choice),
                                               .on_sample = on_sample};
    perf_listener_want_stacks(&counter->listener, STACK_SIZE);
    if (!perf_listen(perf, &counter->listener, error))
        return explain_refusal(choice, error);
    ARRAY_EACH (descriptor, counter->listener.descriptors)
        ARRAY_PUSH(counter->descriptors, fcntl(*descriptor, F_DUPFD_CLOEXEC, 0));
    char *kind = allocate_format(KIND_EVENT_PREFIX "%s", choice->name);
    counter->events = (struct counted_events){
        recording, SOURCE_EVENTS,
        .kind = recording_kind(recording, kind, choice->is_clock ? "nanoseconds" : "count",
                               SHAPE_EVENT)};
    free(kind);
    return true;
}

static void destroy(struct counters *counters) {
    for (struct counter *counter = counters->items; counters->count--; counter++) {
        if (counters->recording->perf)
            perf_withdraw(counters->recording->perf, &counter->listener);
        ARRAY_EACH (descriptor, counter->descriptors)
            close(*descriptor);
        free(counter->descriptors.items);
    }
    free(counters);
}

static bool add_counter(struct counters *counters, const char *text, struct error *error) {
    struct counter *counter = &counters->items[counters->count];
    if (!counter_choose(&counter->choice, text, counters->recording->settings.period_ns, error))
        return false;
    for (const struct counter *other = counters->items; other < counter; other++)
        if (other->choice.type == counter->choice.type &&
            other->choice.config == counter->choice.config)
            return error_set(error, "the counter %s is given twice", counter->choice.name);
    counters->count++;
    return open_counter(counter, counters->recording, error);
}

static void *open_counters(struct recording *recording, struct error *error) {
    const text_array *texts = &recording->options->events;
    struct counters *counters =
        allocate_zeroed(1, sizeof *counters + texts->count * sizeof *counters->items);
    counters->recording = recording;
    counters->pid = (uint32_t)recording->perf->pid;
    char method[512] = "sampled by perf";
    ARRAY_EACH (text, *texts) {
        if (!add_counter(counters, *text, error)) {
            destroy(counters);
            return NULL;
        }
        const struct counter_choice *choice = &counters->items[counters->count - 1].choice;
        size_t length = strlen(method);
        snprintf(method + length, sizeof method - length, ", %s every %llu", choice->name,
                 (unsigned long long)choice->period);
    }
    recording_add_source(recording, SOURCE_EVENTS, method);
    if (recording->perf->access != PERF_KERNEL)
        recording_note(recording, SOURCE_EVENTS,
                       "--event samples only outside the kernel: the rest needs root");
    return counters;
}

static void process_ending(void *state, struct process *process) {
    struct counters *counters = state;
    struct recording *recording = counters->recording;
    const struct pid_entry *entry = map_get_pointer(&recording->pids, process->row.pid);
    counters->was_left_running |= !recording->perf && entry && !entry->dead_in;
    if (process->row.pid != counters->pid)
        return;
    struct thread *thread = process_thread(process, counters->pid);
    thread_context(thread);
    counters->context = thread->root_context;
}

static uint64_t read_total(const struct counter *counter) {
    uint64_t total = 0;
    ARRAY_EACH (descriptor, counter->descriptors) {
        uint64_t values[2]; // the count, and perhaps the records lost
        if (read(*descriptor, values, sizeof values) > 0)
            total += values[0];
        else
            recording_note(counter->events.recording, SOURCE_EVENTS,
                           "%s was not counted all the time: the processor had no counter free",
                           counter->choice.name);
    }
    return total;
}

static void write_remainder(struct counters *counters, const struct counter *counter) {
    struct recording *recording = counters->recording;
    uint64_t total = read_total(counter);
    // Attached counters run before time zero, and twice in some threads, so no total is right.
    bool is_attached = recording->options->pid;
    if (!is_attached && (total <= counter->sampled || !counters->context))
        return;
    if (is_attached || recording->options->delay || counter->was_paused ||
        counters->was_left_running) {
        recording_note(recording, SOURCE_EVENTS,
                       "%s is the sum of its samples alone, since the counter also ran outside "
                       "the recording",
                       counter->choice.name);
        return;
    }
    struct trace_event event = {.time = recording->merged_time - (recording->merged_time > 0),
                                .context = counters->context,
                                .stack = stacks_with_marker(recording, 0, MARK_NOT_SAMPLED),
                                .weight = total - counter->sampled};
    trace_writer_event(recording->writer, counter->events.kind, &event);
}

static void flush(void *state) {
    struct counters *counters = state;
    for (size_t index = 0; index < counters->count; index++)
        counted_events_flush(&counters->items[index].events);
}

static void close_counters(void *state) {
    struct counters *counters = state;
    flush(counters);
    for (size_t index = 0; index < counters->count; index++)
        write_remainder(counters, &counters->items[index]);
    destroy(counters);
}

static struct capability capability(void) {
    struct error error;
    if (perf_probe(&error) == PERF_REFUSED)
        return capability_found("events", CAPABILITY_LIMITED, NULL, "none: %s", error.message);
    return can_sample("cycles")
               ? capability_found("events", CAPABILITY_AVAILABLE, NULL,
                                  "hardware and software counters, with --event")
               : capability_found("events", CAPABILITY_LIMITED,
                                  "use a physical machine, or a virtual one with a virtual PMU",
                                  "software counters only, such as cpu-clock and page-faults");
}

const struct watcher counters_watcher = {.source = SOURCE_EVENTS,
                                         .open = open_counters,
                                         .flush = flush,
                                         .process_ending = process_ending,
                                         .close = close_counters,
                                         .capability = capability};
