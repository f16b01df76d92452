// The functions whose machine code a recording holds, ranked for choosing one to annotate.
#pragma once

#include "query/selection.h"

// Texts are the recording's.
struct stored_function {
    uint32_t number; // for annotation_make
    const char *name, *module;
    bool is_counted;
    uint64_t executed; // instructions, if it is counted
    uint64_t cpu_time; // sampled in its own instructions
    uint64_t size;     // of its code, in bytes
};

struct stored_functions {
    ARRAY(struct stored_function) rows; // the counted ones first, by `executed`; then by CPU time
    uint64_t cpu_time;                  // of the whole selection
};

// The caller frees `rows.items`, whether or not this fails.
bool stored_functions_make(struct stored_functions *functions, const struct selection *selection,
                           struct error *error);
