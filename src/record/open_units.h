// The compilations of one process that have begun and not ended.
#pragma once

#include "record/memory/charges.h"

struct process;

struct open_unit {
    struct trace_unit row;
    uint32_t depth; // how many compilations it counts toward, itself included
    struct charges backing;
    ARRAY(uint64_t) handles;
};

// A zeroed one is empty.
struct open_units {
    struct map by_id;
    struct map by_handle; // to the id
    struct charges process_backing;
};

// Returns its id.
uint32_t open_units_begin(struct process *process, trace_string name, uint32_t parent,
                          uint64_t time);
void open_units_end(struct process *process, uint32_t id, uint64_t time, bool is_finished);

// Ends them all as unfinished.
void open_units_clear(struct process *process);

// `id` may be the process's own unit in these two. Its backing is NULL once a unit has ended.
void open_units_add_handle(struct process *process, uint32_t id, uint64_t handle);
struct charges *open_units_backing(struct process *process, uint32_t id);
