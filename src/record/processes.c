#include "record/processes.h"

#include "record/agent/link.h"
#include "record/perf/perf.h"
#include "record/watchers.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    LONGEST_UNSEEN_LIFE_NS = 50 * 1000 * 1000, // a little more than the recorder sleeps
};

static struct pollfd poll_of(const struct pid_entry *entry) {
    return (struct pollfd){.fd = entry->descriptor, .events = POLLIN};
}

static bool is_dead(const struct pid_entry *entry, const struct pollfd *polled) {
    return entry->descriptor >= 0 ? polled->revents
                                  : kill((pid_t)entry->pid, 0) != 0 && errno == ESRCH;
}

struct pid_entry *processes_watch(struct recording *recording, uint32_t pid) {
    struct pid_entry *entry = map_get_pointer(&recording->pids, pid);
    if (entry && !entry->dead_in)
        return entry;
    if (entry) {
        close(entry->descriptor); // the pid may have been given to another process
    } else {
        entry = allocate_zeroed(1, sizeof *entry);
        map_put(&recording->pids, pid, (uint64_t)entry);
    }
    entry->pid = pid;
    entry->descriptor = (int)syscall(SYS_pidfd_open, pid, 0);
    struct pollfd polled = poll_of(entry);
    poll(&polled, 1, 0);
    entry->dead_in = is_dead(entry, &polled) ? recording->round : 0;
    return entry;
}

struct process *processes_find(const struct recording *recording, uint32_t pid) {
    struct pid_entry *entry = map_get_pointer(&recording->pids, pid);
    return entry ? entry->process : NULL;
}

static void end_process(struct pid_entry *entry, bool has_ended) {
    struct process *process = entry->process;
    if (!process)
        return;
    watchers_process_ending(process);
    if (process->link)
        link_detach(process->link);
    if (has_ended)
        process_abandon_memory(process);
    process_destroy(process, has_ended && !entry->was_killed ? UNIT_FINISHED : UNIT_UNFINISHED);
    entry->process = NULL;
}

struct process *processes_start(struct recording *recording, uint32_t pid, uint32_t parent_pid,
                                uint64_t time) {
    struct pid_entry *entry = processes_watch(recording, pid);
    struct process *parent =
        entry->process ? entry->process : processes_find(recording, parent_pid);
    struct process *process = process_create(recording, pid, parent, time);
    if (entry->process) {
        process_seen_at(entry->process, time);
        process->watch.cpu_time = entry->process->watch.cpu_time;
    }
    bool was_killed = entry->was_killed; // which only the pid's last process was
    entry->was_killed = false;
    end_process(entry, true);
    entry->was_killed = was_killed;
    return entry->process = process;
}

void processes_notice_deaths(struct recording *recording) {
    struct pollfd *polls = allocate_zeroed(recording->pids.count, sizeof *polls);
    size_t count = 0;
    // poll refuses more entries than there may be descriptors, even ones that it would ignore.
    MAP_EACH (item, recording->pids) {
        polls[count] = poll_of((struct pid_entry *)item->value);
        count += polls[count].fd >= 0;
    }
    poll(polls, count, 0);
    count = 0;
    MAP_EACH (item, recording->pids) {
        struct pid_entry *entry = (struct pid_entry *)item->value;
        if (!entry->dead_in && is_dead(entry, &polls[count]))
            entry->dead_in = recording->round;
        count += entry->descriptor >= 0;
    }
    free(polls);
}

static void forget(struct pid_entry *entry, bool has_ended) {
    end_process(entry, has_ended);
    close(entry->descriptor);
    free(entry);
}

static bool has_open_activity(const struct process *process) {
    ARRAY_EACH (thread, process->threads)
        if ((*thread)->activities.stack.count)
            return true;
    return false;
}

// A killed process does not say when its scopes end. Where perf does not either, they end when its
// death wakes the recorder, unless that comes so late that the recorder must have been held up.
static void time_death(struct recording *recording, struct pid_entry *entry) {
    struct process *process = entry->process;
    if (!process || recording->perf->tracker.descriptors.count)
        return;
    if (!entry->dead_in && !entry->wakes_recorder && has_open_activity(process)) {
        entry->wakes_recorder = true;
        epoll_ctl(recording->perf->wakeups, EPOLL_CTL_ADD, entry->descriptor,
                  &(struct epoll_event){.events = EPOLLIN});
    }
    if (!entry->dead_in || !entry->wakes_recorder)
        return;
    entry->wakes_recorder = false;
    epoll_ctl(recording->perf->wakeups, EPOLL_CTL_DEL, entry->descriptor, NULL);
    uint64_t latest = process->unit.end + LONGEST_UNSEEN_LIFE_NS;
    if (has_open_activity(process))
        process_seen_at(process, latest < recording->merged_time ? latest : recording->merged_time);
}

void processes_retire(struct recording *recording) {
    ARRAY(uint32_t) retired = {0};
    MAP_EACH (item, recording->pids) {
        struct pid_entry *entry = (struct pid_entry *)item->value;
        time_death(recording, entry);
        if (!entry->dead_in && entry->process)
            process_seen_at(entry->process, recording->merged_time);
        // Its last records may be stamped after the clock reading of the round that saw it dead.
        if (entry->dead_in && entry->dead_in < recording->round)
            ARRAY_PUSH(retired, entry->pid);
    }
    ARRAY_EACH (pid, retired)
        forget((struct pid_entry *)map_remove(&recording->pids, *pid), true);
    free(retired.items);
}

size_t processes_finish(struct recording *recording) {
    size_t running = 0;
    MAP_EACH (item, recording->pids) {
        struct pid_entry *entry = (struct pid_entry *)item->value;
        running += !entry->dead_in;
        forget(entry, entry->dead_in);
    }
    map_clear(&recording->pids);
    return running;
}
