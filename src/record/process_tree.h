// A running process, its threads and its descendants, as /proc lists them.
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct tree_thread {
    uint32_t pid, tid;
    uint32_t parent_pid; // zero for the root
};

// Visits a process's threads before its children. wick itself, which may be among those, is left
// out. /proc makes no snapshot: what starts or ends meanwhile may be missed, and so may its
// neighbour in a list.
void process_tree_walk(uint32_t root, void (*visit)(void *context, struct tree_thread thread),
                       void *context);

// The number on a line of /proc/PID/status, such as "Tgid". False if the process is gone.
bool process_tree_status(uint32_t pid, const char *field, uint32_t *number);

// False for a thread that has ended, even if it is still listed.
bool process_tree_is_alive(uint32_t tid);

// True only for a thread that is known never to have had a CPU.
bool process_tree_is_yet_to_run(uint32_t tid);
