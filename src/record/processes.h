// The pids being recorded: which process each is running now, and whether it has died.
#pragma once

#include "record/process.h"

struct pid_entry {
    uint32_t pid;
    int descriptor;   // readable once the pid is dead; -1 where the kernel gives none
    uint64_t dead_in; // the round in which that was noticed, or zero
    bool was_killed;
    bool wakes_recorder;     // when it dies
    struct process *process; // NULL until the merge reaches its start
};

// Starts watching a pid that has just been heard of.
struct pid_entry *processes_watch(struct recording *recording, uint32_t pid);

struct process *processes_find(const struct recording *recording, uint32_t pid);

// Starts the pid's next process, and ends the one that it was running. The parent is that one, or
// else the process of `parent_pid`.
struct process *processes_start(struct recording *recording, uint32_t pid, uint32_t parent_pid,
                                uint64_t time);

// Call after reading the clock and before reading the rings. A pid found alive then has outlived
// all that this round merges, and the rings of one found dead are complete.
void processes_notice_deaths(struct recording *recording);

// Call after the merge. Ends the processes whose every record has now been merged.
void processes_retire(struct recording *recording);

// Ends them all, and returns how many were still running.
size_t processes_finish(struct recording *recording);

#define PROCESSES_EACH(name, recording)                                                            \
    MAP_EACH (name##_entry, (recording)->pids)                                                     \
        for (struct process * (name) = ((struct pid_entry *)name##_entry->value)->process; (name); \
             (name) = NULL)
