// How much the running task has allocated, by the counter that Julia keeps for @allocated. So an
// allocation does no work for it.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// False after a note if the counter cannot be followed.
bool convert_bytes_start(void);

// Stands for now. Its lowest bit is zero.
uint64_t convert_bytes_mark(void);

// What the running task has allocated since then, on whichever threads.
uint64_t convert_bytes_since(uint64_t mark);

// A task takes its count with it, so that what others allocate meanwhile is not added.
struct task_bytes {
    uint64_t total, compiled_at;
};

// Whether a conversion may be running on this thread.
bool convert_bytes_are_counted(void);

// Around a switch of tasks, if so.
struct task_bytes convert_bytes_suspend(void);
void convert_bytes_resume(struct task_bytes task);

// Call as a compilation ends: what it allocated is not the cost of the conversion that needed it.
void convert_bytes_skip_compiler(void);
