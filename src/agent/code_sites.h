// What a JIT knows about places in the code that it generates: see wire/code_sites.h.
#pragma once

#include "wire/code_sites.h"

struct site_frame {
    const char *function, *file;
    size_t function_length; // it need not end in a NUL
    uint32_t line;
};

struct code_site {
    enum site_type type;
    const char *label, *detail;
    size_t frame_count;
    struct site_frame frames[WIRE_MAX_SITE_FRAMES]; // the function, then what was inlined into it
};

// Generated code counts a run of a site by adding one to its counter here. It must load this
// pointer each time, since a task may move to another thread.
extern _Thread_local uint64_t *code_site_counters;

// Call on each thread before it runs such code.
void code_sites_attach_thread(void);

// Returns the site's counter. Counter zero is never read: it is for a site that has none.
uint32_t code_sites_report(const struct code_site *site);
