#include "record/watchers.h"

#include "record/kernel/counters.h"
#include "record/kernel/cross_calls.h"
#include "record/kernel/faults.h"
#include "record/kernel/io.h"
#include "record/probes/probes.h"
#include "record/waits/waits.h"

static const struct watcher *const watchers[] = {
    &waits_watcher,  &io_watcher, &faults_watcher, &cross_calls_watcher, &counters_watcher,
    &probes_watcher, NULL,
};

bool watchers_open(struct recording *recording, struct error *error) {
    const struct record_options *options = recording->options;
    for (const struct watcher *const *row = watchers; *row; row++) {
        enum record_source source = (*row)->source;
        if (!(options->sources & source))
            continue;
        struct error cause;
        void *state = (*row)->open(recording, &cause);
        const char *name = record_source_names[__builtin_ctz(source)];
        if (state)
            ARRAY_PUSH(recording->watchers, {*row, state});
        else if (options->required_sources & source)
            return error_set(error, "cannot record %s: %s", name, cause.message);
        else
            recording_note(recording, source, "no %s: %s", name, cause.message);
    }
    return true;
}

uint64_t watchers_look(struct recording *recording) {
    uint64_t soonest = UINT64_MAX;
    ARRAY_EACH (open, recording->watchers) {
        uint64_t wanted = open->watcher->look ? open->watcher->look(open->state) : UINT64_MAX;
        soonest = wanted < soonest ? wanted : soonest;
    }
    return soonest;
}

void watchers_merged(struct recording *recording) {
    ARRAY_EACH (open, recording->watchers)
        if (open->watcher->merged)
            open->watcher->merged(open->state);
}

void watchers_flush(struct recording *recording) {
    ARRAY_EACH (open, recording->watchers)
        if (open->watcher->flush)
            open->watcher->flush(open->state);
}

void watchers_code_loaded(struct recording *recording, uint32_t pid, uint64_t key) {
    ARRAY_EACH (open, recording->watchers)
        if (open->watcher->code_loaded)
            open->watcher->code_loaded(open->state, pid, key);
}

void watchers_thread_started(struct thread *thread, struct thread *creator, uint64_t time) {
    ARRAY_EACH (open, thread->process->recording->watchers)
        if (open->watcher->thread_started)
            open->watcher->thread_started(open->state, thread, creator, time);
}

void watchers_thread_found(struct thread *thread, uint64_t time) {
    ARRAY_EACH (open, thread->process->recording->watchers)
        if (open->watcher->thread_found)
            open->watcher->thread_found(open->state, thread, time);
}

void watchers_thread_ended(struct thread *thread, uint64_t time) {
    ARRAY_EACH (open, thread->process->recording->watchers)
        if (open->watcher->thread_ended)
            open->watcher->thread_ended(open->state, thread, time);
}

void watchers_process_ending(struct process *process) {
    ARRAY_EACH (open, process->recording->watchers)
        if (open->watcher->process_ending)
            open->watcher->process_ending(open->state, process);
}

void watchers_close(struct recording *recording) {
    ARRAY_EACH (open, recording->watchers)
        if (open->watcher->close)
            open->watcher->close(open->state);
    recording->watchers.count = 0;
}

void watchers_add_capabilities(capability_array *capabilities) {
    for (const struct watcher *const *row = watchers; *row; row++)
        if ((*row)->capability)
            ARRAY_PUSH(*capabilities, (*row)->capability());
}
