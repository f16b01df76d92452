// Unwind rules for return addresses, packed small and cached for the whole process. Nearly every
// call site needs only two facts: the frame's size, and where rbp was saved.
#pragma once

#include <stdatomic.h>
#include <stdint.h>

enum rule_kind {
    RULE_GENERAL = 0, // needs the general unwinder
    RULE_FROM_RSP = 1,
    RULE_FROM_RBP = 2,
    RULE_ROOT = 3,
};

// From the lowest bit: the kind (2 bits), words from the CFA down to the saved rbp, or zero (9),
// and words from the base register up to the CFA (21).
typedef uint32_t packed_rule;

static inline enum rule_kind rule_kind(packed_rule rule) {
    return rule & 3;
}

static inline uint64_t rule_rbp_offset(packed_rule rule) {
    return (rule >> 2 & 511) * 8UL;
}

static inline uint64_t rule_cfa_offset(packed_rule rule) {
    return (rule >> 11) * 8UL;
}

enum {
    RULE_SET_BITS = 15
};

// An entry is one word, so threads share the cache without a lock: the rule, and above it the 32
// bits of a 47-bit address that the number of the set does not imply.
extern _Atomic uint64_t rule_cache[1 << RULE_SET_BITS][2];

static inline _Atomic uint64_t *rule_set(uint64_t return_address) {
    return rule_cache[(return_address ^ return_address >> RULE_SET_BITS) % (1 << RULE_SET_BITS)];
}

packed_rule rules_compute(uint64_t return_address);

static inline packed_rule rules_find(uint64_t return_address) {
    _Atomic uint64_t *set = rule_set(return_address);
    for (int way = 0; way < 2; way++) {
        uint64_t entry = atomic_load_explicit(&set[way], memory_order_relaxed);
        if (entry >> 32 == return_address >> RULE_SET_BITS)
            return (packed_rule)entry;
    }
    return rules_compute(return_address);
}

// Call after code is unloaded, and before other code can take its place.
void rules_forget(void);
