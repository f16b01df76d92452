// The sources that watch the program from outside, and so need no agent. Each is a `struct watcher`
// and a row in watchers.c.
#pragma once

#include "record/capabilities.h"
#include "record/process.h"

// All but `source` and `open` may be left out. `state` is what `open` returned. perf forgets no
// listener that it has taken, so an `open` that fails after one must call perf_withdraw.
struct watcher {
    enum record_source source;
    // Before the program starts. It adds its listeners to recording->perf, and its row with
    // recording_add_source. On NULL the error gives the cause and the fix, as a clause.
    void *(*open)(struct recording *recording, struct error *error);
    // Before each round reads the clock. Returns the nanoseconds within which it wants the next.
    uint64_t (*look)(void *state);
    // After each round's merge, which has reached recording->merged_time.
    void (*merged)(void *state);
    // Before the file is flushed.
    void (*flush)(void *state);
    // The agent holds a process that has loaded the file of that key, and run none of it. Only with
    // WIRE_FUNCTIONS in the settings.
    void (*code_loaded)(void *state, uint32_t pid, uint64_t key);
    // As perf reports them. The creator is in another process after a fork.
    void (*thread_started)(void *state, struct thread *thread, struct thread *creator,
                           uint64_t time);
    // With -p, in place of thread_started: a thread that was there already, and may be blocked.
    void (*thread_found)(void *state, struct thread *thread, uint64_t time);
    void (*thread_ended)(void *state, struct thread *thread, uint64_t time);
    // At exec, exit or the recording's end, at process->unit.end. Its threads are then freed.
    void (*process_ending)(void *state, struct process *process);
    // After perf has closed, and every process has ended.
    void (*close)(void *state);
    // Its row in `wick doctor`.
    struct capability (*capability)(void);
};

// Opens those whose source is on. Fails if one that was asked for by name is unavailable.
bool watchers_open(struct recording *recording, struct error *error);
uint64_t watchers_look(struct recording *recording);
void watchers_merged(struct recording *recording);
void watchers_flush(struct recording *recording);
void watchers_code_loaded(struct recording *recording, uint32_t pid, uint64_t key);
void watchers_thread_started(struct thread *thread, struct thread *creator, uint64_t time);
void watchers_thread_found(struct thread *thread, uint64_t time);
void watchers_thread_ended(struct thread *thread, uint64_t time);
void watchers_process_ending(struct process *process);
void watchers_close(struct recording *recording);

void watchers_add_capabilities(capability_array *capabilities);
