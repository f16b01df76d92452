// Spreads independent jobs over the processors. Private to this layer.
#pragma once

#include <stddef.h>

typedef void parallel_job(size_t number, void *state);

// Runs the jobs from 0 to `count` - 1, starting them in that order, and returns when all are done.
// If no thread can be started, the caller's does them all.
// `rows` is about how many they read in all: for few, a thread would cost more than it saves.
void parallel_run(size_t count, size_t rows, parallel_job *job, void *state);
