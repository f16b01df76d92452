#include "record/waits/waits.h"

#include "record/perf/tracefs.h"
#include "record/waits/wait_polls.h"
#include "record/waits/wait_switches.h"

enum {
    // Where times are exact, looks are needed only for the sites.
    SITE_LOOK_INTERVAL_NS = 10 * 1000 * 1000,
    POLL_INTERVAL_NS = 5 * 1000 * 1000,
};

struct waits {
    struct wait_threads threads;
    struct wait_peeks peeks;
    struct wait_switches switches;
    bool has_switches;
};

static const char with_wakers[] = "every context switch, with stacks and wakers";
static const char with_stacks[] = "every context switch, with stacks but no wakers";
static const char with_times[] = "every context switch, with stacks sampled through /proc";
static const char with_polls[] = "sampled by polling /proc";
static const char with_nothing[] = "perf_event_open is refused and /proc has no schedstat";

static void close_waits(void *state) {
    struct waits *waits = state;
    wait_switches_clear(&waits->switches);
    wait_threads_close(&waits->threads);
    wait_peeks_clear(&waits->peeks);
    free(waits);
}

static void describe(struct waits *waits, struct recording *recording) {
    recording_add_source(recording, SOURCE_OFF_CPU,
                         waits->switches.has_wakers   ? with_wakers
                         : waits->switches.has_stacks ? with_stacks
                         : waits->has_switches        ? with_times
                                                      : with_polls);
    waits->threads.rows.kind = recording_kind(recording, KIND_OFF_CPU, "nanoseconds", SHAPE_SPAN);
    if (!waits->switches.has_stacks)
        wait_threads_note_sampling(
            &waits->threads,
            waits->has_switches
                ? "the stacks and reasons of waits are sampled, and their times exact; run as root "
                  "for every stack, and for wakers"
                : "waits are sampled: their times are good to some milliseconds, and short ones "
                  "are not counted singly; allow perf_event_open for exact times");
}

static void *open_waits(struct recording *recording, struct error *error) {
    struct waits *waits = allocate_zeroed(1, sizeof *waits);
    waits->threads.rows.recording = recording;
    waits->has_switches = wait_switches_open(&waits->switches, &waits->threads, error);
    if (!waits->has_switches && !wait_peeks_can_count()) {
        close_waits(waits);
        error_set(error, "%s: allow that system call", with_nothing);
        return NULL;
    }
    describe(waits, recording);
    return waits;
}

static uint64_t look(void *state) {
    struct waits *waits = state;
    if (!waits->has_switches) {
        wait_polls_look(&waits->threads, &waits->peeks);
        return POLL_INTERVAL_NS;
    }
    wait_switches_look(&waits->switches, &waits->peeks);
    return waits->switches.has_stacks && !waits->switches.is_thinned ? UINT64_MAX
                                                                     : SITE_LOOK_INTERVAL_NS;
}

static void merged(void *state) {
    struct waits *waits = state;
    if (waits->has_switches)
        wait_switches_settle(&waits->switches, &waits->peeks);
    else
        wait_polls_settle(&waits->threads);
}

static void flush(void *state) {
    wait_threads_flush(&((struct waits *)state)->threads);
}

static void finish_waiter(struct waits *waits, struct waiter *waiter, uint64_t time) {
    if (waits->has_switches)
        wait_switches_finish(&waits->threads, waiter, time);
    else
        wait_polls_finish(&waits->threads, waiter, time);
    wait_threads_remove(&waits->threads, waiter);
}

static void thread_started(void *state, struct thread *thread, struct thread *creator,
                           uint64_t time) {
    struct waits *waits = state;
    (void)creator;
    if (waits->has_switches)
        wait_switches_start(wait_threads_get(&waits->threads, thread->process, thread->row.tid),
                            time);
}

static void thread_found(void *state, struct thread *thread, uint64_t time) {
    struct waits *waits = state;
    if (waits->has_switches)
        wait_switches_assume(wait_threads_get(&waits->threads, thread->process, thread->row.tid),
                             time);
}

// A thread must run in order to end, so a wait that seems open has lost its last record.
static void thread_ended(void *state, struct thread *thread, uint64_t time) {
    struct waits *waits = state;
    struct waiter *waiter = wait_threads_find(&waits->threads, thread->row.tid);
    if (!waiter || !waits->has_switches)
        return;
    waiter->is_waiting = false;
    finish_waiter(waits, waiter, time);
}

static void process_ending(void *state, struct process *process) {
    struct waits *waits = state;
    struct recording *recording = process->recording;
    uint64_t time = recording->perf ? process->unit.end : recording->merged_time;
    for (size_t index = waits->threads.waiters.count; index--;)
        if (waits->threads.waiters.items[index]->process == process)
            finish_waiter(waits, waits->threads.waiters.items[index], time);
}

static struct capability capability(void) {
    static const char name[] = "off-cpu";
    static const char allow_perf[] = "allow perf_event_open, for exact times";
    struct error error;
    enum perf_access access = perf_probe(&error);
    if (access == PERF_REFUSED)
        return wait_peeks_can_count()
                   ? capability_found(name, CAPABILITY_LIMITED, allow_perf, with_polls)
                   : capability_found(name, CAPABILITY_MISSING, allow_perf, with_nothing);
    if (access == PERF_USER)
        return capability_found(name, CAPABILITY_LIMITED,
                                "run as root, for the stack of every wait and its waker",
                                with_times);
    return tracefs_reach(&error)
               ? capability_found(name, CAPABILITY_AVAILABLE, NULL, with_wakers)
               : capability_found(name, CAPABILITY_LIMITED,
                                  "run as root, with CAP_SYS_ADMIN in a container", with_stacks);
}

const struct watcher waits_watcher = {.source = SOURCE_OFF_CPU,
                                      .open = open_waits,
                                      .look = look,
                                      .merged = merged,
                                      .flush = flush,
                                      .thread_started = thread_started,
                                      .thread_found = thread_found,
                                      .thread_ended = thread_ended,
                                      .process_ending = process_ending,
                                      .close = close_waits,
                                      .capability = capability};
