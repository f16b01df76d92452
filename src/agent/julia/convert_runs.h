// What compiled code calls as it runs a conversion that has calls inside it, and so may allocate.
#pragma once

#include "agent/julia/values.h"

// It lasts as long as the process, like the code that refers to it.
struct conversion_site {
    bool is_implicit;
    bool is_dynamic; // so it has no label
    bool lacks_type;
    char label[];
};

// NULL after a note if there is no room.
const struct conversion_site *convert_site_make(const char *label, bool is_implicit);

// Says once why a label has a `?`.
void convert_site_explain(const struct conversion_site *site);

// At the start of each run, unless the conversion is dynamic.
void convert_run_begin(const struct conversion_site *site);

// Around each call inside it. `arguments` are those of a dynamic call, else NULL.
uint64_t convert_run_before_call(void);
void convert_run_after_call(const struct conversion_site *site, uint64_t state,
                            const julia_value *arguments);
