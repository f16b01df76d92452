// Turns the counters that generated code keeps in shared memory into events.
#pragma once

#include "base/array.h"
#include "base/map.h"
#include "trace/model.h"

struct process;
struct thread;

struct counted_site {
    uint32_t kind; // zero until the site is known
    uint32_t stack;
    trace_string label, detail;
};

// A process's. A zeroed one is empty.
struct call_counts {
    ARRAY(struct counted_site) sites; // by counter
    struct map blocks;                // by their place in the shared memory
    struct map paths;                 // where each source file that the runtime names was found
};

// From now on the block counts for this thread. Ignores one that the process does not have.
void call_counts_attach(struct thread *thread, uint64_t slot, uint64_t number);

// Writes what has been counted since the last time. It works after the process has died.
void call_counts_write(struct process *process);

void call_counts_clear(struct call_counts *counts);
