// A sorted map of memory segments, as an emulator or a debugger keeps one.
#pragma once

#include <stddef.h>
#include <stdint.h>

struct segment {
    uint64_t start, size, host_start;
};

struct map {
    const struct segment *segments;
    size_t count;
    struct segment last; // the one that the latest search found
    uint64_t searches, steps;
};
