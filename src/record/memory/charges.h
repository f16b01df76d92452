// Region memory that can be given back only from its newest end: an arena's allocations, or
// segments of backing. Each part remembers the class that it was charged to.
#pragma once

#include "record/memory/ledger.h"

// A zeroed one is empty.
struct charges {
    ARRAY(struct charge {
        ledger_index class;
        struct trace_amount amount;
    })
    parts;
    size_t sealed;    // parts before this one take no more
    struct map index; // of the parts after it, by class, once they are too many to search
};

// Adds to the class in the ledger as well.
void charges_add(struct charges *charges, struct ledger *ledger, ledger_index class,
                 const struct trace_amount *amount);

// For what the ledger has already.
void charges_take_over(struct charges *charges, ledger_index class,
                       const struct trace_amount *amount);

// Returns a position that charges_release can go back to.
size_t charges_seal(struct charges *charges);
void charges_release(struct charges *charges, struct ledger *ledger, size_t position);

// Takes or returns backing; `class` is needed only for the first. False if less was held.
bool charges_change_backing(struct charges *charges, struct ledger *ledger, ledger_index class,
                            int64_t bytes);

// Frees the list and leaves the ledger alone.
void charges_clear(struct charges *charges);
