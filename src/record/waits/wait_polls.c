#include "record/waits/wait_polls.h"

#include "record/monitor.h"
#include "record/process_tree.h"
#include "record/processes.h"

#include <stdio.h>
#include <sys/stat.h>

enum {
    // A thread that has waited for long is polled less often, in proportion.
    POLLS_PER_WAIT = 64,
    LONGEST_POLL_GAP_NS = 250 * 1000 * 1000,
    // A running thread's count lags by up to a tick of the scheduler.
    TICK_NS = 10 * 1000 * 1000,
    // Only a wait that a single poll saw can stand in for those that fell between polls.
    BRIEF_CLASS = 0,
    LASTING_CLASS = 16,
};

struct discovery {
    struct wait_threads *threads;
    struct process *process;
    uint64_t time; // before which the threads to be found did not exist
};

static void add_if_new(void *context, struct tree_thread thread) {
    const struct discovery *discovery = context;
    if (thread.pid == discovery->process->row.pid &&
        !wait_threads_find(discovery->threads, thread.tid))
        wait_threads_get(discovery->threads, discovery->process, thread.tid)->polls.settled.time =
            discovery->time;
}

// The folder of a process's threads has a link for each, and two more.
static void discover_threads(struct wait_threads *threads) {
    struct recording *recording = threads->rows.recording;
    struct map counts = {0};
    ARRAY_EACH (waiter, threads->waiters) {
        uint32_t pid = (*waiter)->process->row.pid;
        map_put(&counts, pid, map_get(&counts, pid) + 1);
    }
    PROCESSES_EACH (process, recording) {
        uint64_t known = map_get(&counts, process->row.pid);
        char path[64];
        struct stat status;
        snprintf(path, sizeof path, "/proc/%u/task", process->row.pid);
        if (stat(path, &status) == 0 && status.st_nlink != known + 2)
            process_tree_walk(
                process->row.pid, add_if_new,
                &(struct discovery){threads, process,
                                    known ? recording->merged_time : process->unit.start});
    }
    map_clear(&counts);
}

static bool has_moved(const struct waiter *waiter) {
    const struct wait_counters *settled = &waiter->polls.settled, *latest = &waiter->polls.latest;
    return latest->ran != settled->ran || latest->slices != settled->slices;
}

static bool is_due(const struct waiter *waiter) {
    uint64_t gap = waiter->is_waiting ? waiter->wait.duration / POLLS_PER_WAIT : 0;
    gap = gap < LONGEST_POLL_GAP_NS ? gap : LONGEST_POLL_GAP_NS;
    return !waiter->polls.has_ended &&
           (gap < TICK_NS / 2 ||
            waiter->polls.settled.time + gap <= waiter->process->recording->merged_time);
}

static void poll_thread(struct wait_peeks *peeks, struct waiter *waiter) {
    if (!wait_peeks_count(waiter, &waiter->polls.latest))
        waiter->sighting = (struct wait_sighting){.state = SIGHTING_GONE};
    else if (!waiter->is_waiting || has_moved(waiter) || wait_peeks_could_help(waiter))
        wait_peeks_sight(peeks, waiter);
    else
        waiter->sighting = (struct wait_sighting){.state = SIGHTING_BLOCKED};
}

void wait_polls_look(struct wait_threads *threads, struct wait_peeks *peeks) {
    discover_threads(threads);
    wait_peeks_sweep(peeks, threads, is_due, poll_thread);
}

// Takes up to `most` of the debt.
static uint64_t take_debt(struct waiter *waiter, int64_t most) {
    int64_t taken = waiter->polls.debt < most ? waiter->polls.debt : most;
    taken = taken > 0 ? taken : 0;
    waiter->polls.debt -= taken;
    return (uint64_t)taken;
}

static void end_wait(struct wait_threads *threads, struct waiter *waiter, uint64_t more) {
    bool is_brief = waiter->polls.sightings == 1 && waiter->wait.site.cause;
    wait_threads_end(threads, waiter, waiter->wait.duration + more,
                     is_brief ? BRIEF_CLASS : LASTING_CLASS);
}

static void charge_unseen(struct wait_threads *threads, struct waiter *waiter, uint64_t end,
                          uint64_t duration, bool is_preempted) {
    if (!duration)
        return;
    duration = duration < end ? duration : end;
    waiter_begin(waiter, end - duration);
    waiter->is_preempted = is_preempted;
    wait_threads_end(threads, waiter, duration, BRIEF_CLASS);
}

// The thread has run since the last poll, so any wait that it was in is over.
static void settle_move(struct wait_threads *threads, struct waiter *waiter) {
    const struct wait_counters *settled = &waiter->polls.settled, *latest = &waiter->polls.latest;
    uint64_t delayed = latest->delayed - settled->delayed,
             slices = latest->slices - settled->slices;
    int64_t elapsed = (int64_t)(latest->time - settled->time);
    bool is_blocked = waiter->sighting.state == SIGHTING_BLOCKED;
    waiter->polls.debt += elapsed - (int64_t)(latest->ran - settled->ran + delayed);
    if (waiter->is_waiting) {
        // The delay from waking to running is part of the wait, as the program would measure it.
        int64_t waking = (int64_t)(delayed / (slices ? slices : 1));
        int64_t blocked = waiter->polls.debt / (is_blocked && waiter->polls.debt > 0 ? 2 : 1);
        delayed -= (uint64_t)waking;
        waiter->polls.debt += waking;
        end_wait(threads, waiter, take_debt(waiter, blocked + waking));
    }
    charge_unseen(threads, waiter, latest->time, delayed, true);
    if (!is_blocked)
        return;
    uint64_t so_far = take_debt(waiter, elapsed);
    charge_unseen(threads, waiter, latest->time - so_far, take_debt(waiter, INT64_MAX), false);
    waiter_begin(waiter, latest->time - so_far);
    waiter->wait.duration = so_far;
    waiter->polls.sightings = 0;
}

// A new thread's counts start from zero. Larger ones are from before an exec or before wick came.
static void settle_first(struct waiter *waiter) {
    struct wait_counters *settled = &waiter->polls.settled, latest = waiter->polls.latest;
    if (latest.ran + latest.delayed > latest.time - settled->time)
        *settled = latest;
    waiter->polls.has_settled = true;
}

static void settle(struct wait_threads *threads, struct waiter *waiter) {
    if (!waiter->polls.has_settled)
        settle_first(waiter);
    if (waiter->is_waiting && !has_moved(waiter)) {
        waiter->polls.debt += (int64_t)(waiter->polls.latest.time - waiter->polls.settled.time);
        waiter->wait.duration += take_debt(waiter, INT64_MAX);
        // If it began between the reading of the counts and the look, its start passed for brief.
        waiter_disown_site(waiter, BRIEF_CLASS);
    } else {
        settle_move(threads, waiter);
    }
    if (wait_peeks_could_help(waiter)) {
        waiter->peeks++;
        wait_peeks_adopt(waiter);
    }
    waiter->polls.sightings++;
    waiter->polls.settled = waiter->polls.latest;
}

void wait_polls_finish(struct wait_threads *threads, struct waiter *waiter, uint64_t time) {
    uint64_t last_seen = waiter->polls.settled.time;
    // Without perf, nothing else tells of the name of a thread that outlives the recording.
    if (waiter->is_waiting && waiter->sighting.state != SIGHTING_GONE)
        monitor_read_name(process_thread(waiter->process, waiter->tid));
    if (waiter->is_waiting)
        end_wait(threads, waiter, time > last_seen ? time - last_seen : 0);
    if (waiter->polls.debt > TICK_NS)
        charge_unseen(threads, waiter, last_seen, take_debt(waiter, INT64_MAX), false);
    waiter->polls.has_ended = true;
}

void wait_polls_settle(struct wait_threads *threads) {
    for (size_t index = threads->waiters.count; index--;) {
        struct waiter *waiter = threads->waiters.items[index];
        bool is_gone = waiter->sighting.state == SIGHTING_GONE;
        if (is_gone)
            wait_polls_finish(threads, waiter,
                              (waiter->polls.settled.time + waiter->polls.latest.time) / 2);
        else if (waiter->sighting.state != SIGHTING_NONE)
            settle(threads, waiter);
        waiter->sighting.state = SIGHTING_NONE;
        // /proc lists a main thread for as long as its process.
        if (is_gone && waiter->tid != waiter->process->row.pid)
            wait_threads_remove(threads, waiter);
    }
}
