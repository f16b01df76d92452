// How much of the sampled CPU time has a stack that goes all the way to its thread's first
// function.
#pragma once

#include "query/selection.h"

enum {
    ROOTS_GOOD_PERCENT = 99
};

struct rooted_time {
    const char *program; // stands for all the processes of that name; NULL for the whole recording
    uint64_t time, rooted;
    uint64_t stackless; // known only from the kernel's totals, and so not rooted
};

struct roots {
    // What comes before a program's first instruction lacks no frame, so it counts as rooted.
    struct rooted_time all;
    ARRAY(struct rooted_time) poor_programs; // below ROOTS_GOOD_PERCENT; the most time short first
    uint64_t unwound_samples;                // CPU samples with a stack; a mere marker is none
    uint64_t rooted_samples;                 // those of them that reach the root
};

// Borrows the trace's names. The caller frees `poor_programs.items` whether or not this fails.
bool roots_count(struct roots *roots, const struct selection *selection, struct error *error);
