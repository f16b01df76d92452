#include "record/waits/wait_peeks.h"

#include "base/text.h"
#include "record/proc_files.h"
#include "record/stacks.h"

#include <errno.h>
#include <time.h>
#include <unistd.h>

enum {
    SHARE_OF_CPU = 10,
    MOST_CREDIT_NS = 20 * 1000 * 1000,
    // The first may come before the recorder has heard of the code that the thread is in.
    MOST_PEEKS = 3,
    TEXT_SIZE = 256,
};

static int64_t own_cpu_time(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

void wait_peeks_sweep(struct wait_peeks *peeks, struct wait_threads *threads,
                      bool (*is_due)(const struct waiter *waiter),
                      void (*visit)(struct wait_peeks *peeks, struct waiter *waiter)) {
    uint64_t now = threads->rows.recording->merged_time;
    peeks->credit += (int64_t)(now - peeks->credited_until) / SHARE_OF_CPU;
    if (peeks->credit > MOST_CREDIT_NS || !peeks->credited_until)
        peeks->credit = MOST_CREDIT_NS;
    peeks->credited_until = now;
    size_t count = threads->waiters.count;
    for (size_t left = count; left && peeks->credit > 0; left--) {
        struct waiter *waiter = threads->waiters.items[peeks->next++ % count];
        if (!is_due(waiter))
            continue;
        int64_t before = own_cpu_time();
        visit(peeks, waiter);
        peeks->credit -= own_cpu_time() - before;
    }
}

// A descriptor kept for each thread would be quicker, but there may be more threads than those.
static bool read_entry(uint32_t pid, uint32_t tid, const char *name, char text[TEXT_SIZE]) {
    return proc_read_thread(pid, tid, name, text, TEXT_SIZE);
}

static bool read_counters(uint32_t pid, uint32_t tid, struct wait_counters *counters) {
    char text[TEXT_SIZE], *rest;
    if (!read_entry(pid, tid, "schedstat", text))
        return false;
    counters->ran = strtoull(text, &rest, 10);
    counters->delayed = strtoull(rest, &rest, 10);
    counters->slices = strtoull(rest, NULL, 10);
    return true;
}

bool wait_peeks_count(const struct waiter *waiter, struct wait_counters *counters) {
    counters->time = record_clock_read(&waiter->process->recording->clock);
    return read_counters(waiter->process->row.pid, waiter->tid, counters);
}

bool wait_peeks_can_count(void) {
    struct wait_counters counters;
    return read_counters((uint32_t)getpid(), (uint32_t)getpid(), &counters) && counters.slices;
}

// The letter that ps shows. It follows the thread's name, which may hold anything.
static char read_state(const struct waiter *waiter) {
    char text[TEXT_SIZE];
    read_entry(waiter->process->row.pid, waiter->tid, "stat", text);
    const char *name_end = strrchr(text, ')');
    return (char)(name_end && name_end[1] ? name_end[2] : 'X');
}

static void note_refusal(struct wait_peeks *peeks, struct recording *recording) {
    if ((errno != EACCES && errno != EPERM) || peeks->has_been_refused)
        return;
    peeks->has_been_refused = true;
    recording_remark(recording, SOURCE_OFF_CPU,
                     "the stacks of some waits were not sampled, since wick may not read the "
                     "process's memory: that "
                     "needs root, or kernel.yama.ptrace_scope below 2 and a dumpable process");
}

// The line is the call's number, or -1 outside a call; its arguments, if any; the stack pointer;
// and the instruction.
static struct wait_site site_of(struct wait_peeks *peeks, const struct waiter *waiter,
                                const char *line, char state) {
    struct process *process = waiter->process;
    struct blocked_thread thread = {.process = process, .tid = waiter->tid};
    char *rest;
    long call = strtol(line, &rest, 10);
    while (text_starts_with(rest, " 0x")) {
        thread.stack_pointer = thread.instruction;
        thread.instruction = strtoull(rest, &rest, 16);
    }
    struct wait_site site = {.cause = state == 'T' || state == 't' ? WAIT_STOPPED
                                      : call < 0                   ? WAIT_PAGE_FAULT
                                                                   : wait_reason_of_call(call)};
    const uint64_t *frames;
    size_t count = blocked_stack_unwind(&peeks->stack, &thread, &frames);
    if (!count) {
        note_refusal(peeks, process->recording);
        return site;
    }
    // A thread that has moved on may have changed its stack while that was being copied.
    char again[TEXT_SIZE];
    if (!read_entry(process->row.pid, waiter->tid, "syscall", again) || strcmp(again, line) != 0)
        return (struct wait_site){0};
    site.stack = stacks_of_sample(process, frames, count);
    site.is_truncated = frames[count - 1] == WIRE_FRAME_TRUNCATED;
    return site;
}

void wait_peeks_sight(struct wait_peeks *peeks, struct waiter *waiter) {
    struct recording *recording = waiter->process->recording;
    struct wait_sighting *sighting = &waiter->sighting;
    char line[TEXT_SIZE];
    *sighting = (struct wait_sighting){.state = SIGHTING_RUNNING,
                                       .before = record_clock_read(&recording->clock)};
    bool is_read = read_entry(waiter->process->row.pid, waiter->tid, "syscall", line);
    int cause = errno;
    sighting->after = record_clock_read(&recording->clock);
    if (text_starts_with(line, "running"))
        return;
    char state = read_state(waiter);
    if (state == 'X' || state == 'Z') {
        sighting->state = SIGHTING_GONE;
    } else if (is_read) {
        sighting->state = SIGHTING_BLOCKED;
        sighting->site = site_of(peeks, waiter, line, state);
    } else if (state != 'R') {
        sighting->state = SIGHTING_BLOCKED;
        errno = cause;
        note_refusal(peeks, recording);
    }
}

bool wait_peeks_could_help(const struct waiter *waiter) {
    const struct wait_site *site = &waiter->wait.site;
    return waiter->is_waiting && !waiter->is_preempted && waiter->peeks < MOST_PEEKS &&
           (!site->stack || site->is_truncated);
}

void wait_peeks_adopt(struct waiter *waiter) {
    struct wait_site *site = &waiter->wait.site, seen = waiter->sighting.site;
    if (!seen.cause || waiter->is_preempted)
        return;
    if (!site->cause)
        site->cause = seen.cause;
    if (!site->stack || (site->is_truncated && seen.stack && !seen.is_truncated))
        *site = (struct wait_site){seen.stack, site->cause, seen.is_truncated};
}

void wait_peeks_clear(struct wait_peeks *peeks) {
    blocked_stack_clear(&peeks->stack);
}
