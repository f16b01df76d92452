// What bpftrace's maps mean, whether they were printed as text or as JSON. Each map is a kind.
#pragma once

#include "formats/tracers/keyed_stack.h"

// Set `key.import` in a zeroed one.
struct bpftrace_maps {
    struct keyed_stack key; // of the entry at hand
    bool has_default_kind;
    uint32_t histogram_kind; // the latest that was noted as having them
    uint64_t lost;
};

// Without blanks around it, or the terminal's echo of the key that stopped bpftrace.
struct slice bpftrace_clean_line(struct slice line);

// Adds a line of a stack, in any of bpftrace's modes, to the key.
void bpftrace_add_frame(struct bpftrace_maps *maps, struct slice text);

// Makes a sample of the key, and clears that.
void bpftrace_add_entry(struct bpftrace_maps *maps, const char *map, struct import_weight weight,
                        bool is_histogram);

// Notes what the figures lack.
void bpftrace_finish(struct bpftrace_maps *maps);
