// Reports each statement that Julia compiles as a call whose method is chosen at run time. The
// rules follow those of Julia's --trim verifier, which rejects such calls.
#pragma once

#include "agent/julia/llvm_hooks.h"

// Until late in optimisation, every call with boxed arguments is a call of one of two stand-ins.
struct dynamic_calls {
    llvm_use call, invoke; // the latest use of each
};

struct dynamic_calls dynamic_sites_latest(const struct emission *emission);

// Call once the statement is emitted, with the latest calls before it.
void dynamic_sites_report(struct emission *emission, julia_value statement, llvm_metadata location,
                          struct dynamic_calls earlier);
