// Runs a function one instruction at a time, by the processor's trap flag. What that shows is the
// truth against which the counts are tested.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Is called in a signal handler before each instruction. False abandons the run by longjmp.
typedef bool stepping_watcher(void *context, uint64_t address, uint64_t stack_pointer);

uint64_t stepping_run(uint64_t (*function)(uint64_t), uint64_t argument, stepping_watcher *watcher,
                      void *context);
