// Unwind rules for return addresses, packed small and cached for the whole process. Nearly every
// call site needs only two facts: the frame's size, and where rbp was saved.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum rule_kind {
    RULE_GENERAL = 0, // needs the general unwinder
    RULE_FROM_RSP = 1,
    RULE_FROM_RBP = 2,
    RULE_ROOT = 3,
};

// From the lowest bit: the kind (2 bits), words from the CFA down to the saved rbp, or zero (9),
// words from the base register up to the CFA (16), and two flags.
typedef uint32_t packed_rule;

enum {
    RULE_FRAME_POINTER = RULE_FROM_RBP | 2 << 2 | 2 << 11,
    RULE_IS_NAMED = 1 << 27,   // see named_frames.h
    RULE_MAY_CHANGE = 1 << 28, // it is for code that a JIT may replace
};

static inline enum rule_kind rule_kind(packed_rule rule) {
    return rule & 3;
}

static inline uint64_t rule_rbp_offset(packed_rule rule) {
    return (rule >> 2 & 511) * 8UL;
}

static inline uint64_t rule_cfa_offset(packed_rule rule) {
    return (rule % RULE_IS_NAMED >> 11) * 8UL;
}

enum {
    RULE_BITS = 29,
    RULE_INDEX_BITS = 12,
};

// An entry of a cache is one word: the rule, and above it the 35 bits of a 47-bit address that its
// place does not imply.
static inline bool rule_entry_is_for(uint64_t entry, uint64_t return_address) {
    return entry >> RULE_BITS == return_address >> RULE_INDEX_BITS;
}

// A thread's own cache, in front of the process's. Its rules lie close together, so they survive in
// the CPU's cache while a compiler runs between two allocations. Zero it when code is unloaded.
struct recent_rules {
    uint64_t entries[1 << RULE_INDEX_BITS];
};

// Gives an entry, which is for no address if the rule must not be remembered.
uint64_t rules_find_shared(uint64_t return_address);

static inline packed_rule rules_find(struct recent_rules *recent, uint64_t return_address) {
    uint64_t *entry = &recent->entries[(return_address ^ return_address >> RULE_INDEX_BITS) %
                                       (1 << RULE_INDEX_BITS)];
    if (__builtin_expect(!rule_entry_is_for(*entry, return_address), 0))
        *entry = rules_find_shared(return_address);
    return *entry % (1 << RULE_BITS);
}

// Call after code is unloaded, and before other code can take its place.
void rules_forget(void);
