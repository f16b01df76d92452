// A function whose machine code may be stored: see kept_code.h.
#pragma once

#include "record/code/naming.h"

struct kept_function {
    struct module *module; // NULL for generated code that is in no object
    uint64_t start, size;  // the size is zero if it is not known yet
    uint64_t samples;
    bool is_counted;
    bool was_tried;    // its bytes were asked for
    bool is_doubtful;  // they may be those of other code
    bool is_requested; // so `request` is the naming thread's, until all names are in
    struct code_request request;
    ARRAY(uint32_t) locations;       // if it has no module
    struct map locations_by_address; // if wick_code_load declared it
};

// Whether its code can be had: from its file, or because it was taken while the process had it.
bool kept_function_is_available(const struct kept_function *function);

// Has the naming thread finish its code, unless that is under way or there is none.
void kept_function_request(struct kept_function *function, struct naming *naming);

// Names what generated code refers to, as the process's code was at that time.
struct process;
void kept_function_name_targets(struct kept_function *function, struct process *process,
                                uint64_t time);

void kept_function_destroy(struct kept_function *function);
