// Why calls dispatched dynamically, as far as their signatures show it: a site that only ever sees
// one signature of a function could have been static.
#pragma once

#include "query/stacks/sites.h"

// All the dynamic calls of one function at one site.
struct callee {
    const struct site *commonest; // the row with the most calls
    uint64_t calls, signatures;
};

// For each row of `sites`, whose labels are signatures, its callee. The caller frees the array.
struct callee *callees_of(const struct sites *sites);

// The length of the function's name in a signature such as `f(::Int)` or `(::Scale)(::Int)`.
size_t callee_name_length(const char *signature);

// One call says nothing about the types that the next would have.
static inline bool callee_is_monomorphic(const struct callee *callee) {
    return callee->signatures == 1 && callee->calls > 1;
}
