// Which code is where in one process, at the moment that the merge has reached.
#pragma once

#include "base/array.h"
#include "record/code/questions.h"
#include "wire/copies.h"

struct code_range {
    uint64_t start, end, bias;
    struct module *module;
    uint32_t location;          // of all of it, for generated code, which has no module
    struct trace_frame frame;   // of that location
    struct kept_function *kept; // see declared_code.h
};

// Stand in for a location where an address has none.
enum {
    LOCATION_UNKNOWN = UINT32_MAX - 2,
    LOCATION_HOOK,  // the agent, forwarding a call of the program
    LOCATION_AGENT, // the agent, at its own work
};

// The pieces so far of an object that a thread is sending.
struct partial_object {
    ARRAY(char) bytes;
};

// A zeroed one is empty.
struct address_space {
    ARRAY(struct code_range) ranges; // sorted, without overlap
    struct map locations;            // by address
    struct map aliases;              // the original address of each byte of the agent's trampolines
    ARRAY(struct placed_copies) copies; // of counted functions; the lists are borrowed
    uint64_t hooks_start, hooks_end;
    struct jits *jits; // for what no range has; the process owns it
    uint64_t version;  // rises when the ranges change

    // What a runtime says of its code: see code_records.h.
    const char *sources;
    struct map coming_names;    // by the hash of a symbol
    struct map partial_objects; // by tid
    struct map named_frames;    // locations, by addresses among the hooks
    struct questions questions;
};

void address_space_copy(struct address_space *target, const struct address_space *source);
void address_space_clear(struct address_space *space);

// Replaces whatever the range overlaps. A range with neither module nor location only does that.
void address_space_set(struct address_space *space, struct code_range range);
void address_space_add_alias(struct address_space *space, uint64_t start, uint64_t size,
                             uint64_t original);

const struct code_range *address_space_find(const struct address_space *space, uint64_t address);
uint32_t address_space_resolve(struct address_space *space, struct modules *modules,
                               uint64_t address);

static inline uint32_t address_space_location(struct address_space *space, struct modules *modules,
                                              uint64_t address) {
    uint32_t location = (uint32_t)map_get(&space->locations, address);
    return location ? location : address_space_resolve(space, modules, address);
}
