// The paths through the kernel on which threads went to sleep, and the reason that each stands for.
//
// A sample does not say which system call a thread is in, but its kernel stack does. Reading the
// kernel's symbols takes longer than the rings can wait, so a thread does that, and until it is
// done a path has only a number.
#pragma once

#include "base/array.h"
#include "base/map.h"
#include "record/waits/wait_reasons.h"

#include <pthread.h>
#include <stdbool.h>

struct wait_path {
    ARRAY(uint64_t) addresses; // as perf gives them, innermost first
    enum wait_reason reason;   // WAIT_UNKNOWN until it is asked for
};

// A zeroed one is empty.
struct wait_paths {
    ARRAY(struct wait_path) paths;
    struct map by_hash; // positions from 1
    pthread_t loader;
    bool is_needed, is_loading;
};

// Returns a cause: a wait_reason, or above those the number of a path.
uint32_t wait_paths_add(struct wait_paths *paths, const uint64_t *addresses, size_t count);

// Starts reading the symbols, if the cause needs them.
void wait_paths_prepare(struct wait_paths *paths, uint32_t cause);

// Whether wait_paths_reason would answer without waiting.
bool wait_paths_are_ready(struct wait_paths *paths);

enum wait_reason wait_paths_reason(struct wait_paths *paths, uint32_t cause);

// NULL if the cause is a plain reason.
const struct wait_path *wait_paths_find(const struct wait_paths *paths, uint32_t cause);

void wait_paths_clear(struct wait_paths *paths);
