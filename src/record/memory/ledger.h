// What each class of memory holds in one process. It turns gains and losses into the file's
// changes.
#pragma once

#include "base/map.h"
#include "trace/change_writer.h"
#include "trace/writer.h"

// A class as the ledger numbers them, from 1. It stays valid for as long as the class holds
// anything.
typedef uint32_t ledger_index;

struct ledger_class {
    struct trace_class key;
    uint32_t number; // in the file; zero if this entry is unused
    uint8_t account;
    uint16_t pins;            // while it has any, its index stays valid too
    struct trace_amount held; // its bytes are those beyond the blocks of the key's size
};

// All of a class that a malloc or a free needs, kept apart so that many fit in the cache.
struct ledger_tally {
    int64_t blocks; // besides those in `held`
    uint32_t code;  // for a change_run, or zero if the class is too large for one, or for this
    uint16_t requested, allocated;
};

struct ledger {
    struct trace_writer *writer;
    struct change_writer *changes;
    ARRAY(struct ledger_class) classes;
    ARRAY(struct ledger_tally) tallies; // one for each class
    ARRAY(ledger_index) unused;
    struct map by_hash;
    size_t sweep_at;
};

void ledger_create(struct ledger *ledger, struct trace_writer *writer);

// With `abandon`, what is still held is written as never freed.
void ledger_destroy(struct ledger *ledger, bool abandon);

// Regions change by amounts alone. There the key's `requested` only keeps classes apart.
ledger_index ledger_find(struct ledger *ledger, const struct trace_class *key,
                         enum trace_account account);

static inline void ledger_gain(struct ledger *ledger, ledger_index index) {
    struct ledger_class *class = &ledger->classes.items[index];
    class->held.blocks++;
    change_writer_gain(ledger->changes, class->account, class->number, class->key.requested,
                       class->key.allocated);
}

static inline void ledger_lose(struct ledger *ledger, ledger_index index) {
    struct ledger_class *class = &ledger->classes.items[index];
    class->held.blocks--;
    change_writer_lose(ledger->changes, class->account, class->number, class->key.requested,
                       class->key.allocated);
}

// Gains or loses several blocks of the key's size.
void ledger_change_blocks(struct ledger *ledger, ledger_index index, int64_t count);

// For a class whose key has no size.
void ledger_change(struct ledger *ledger, ledger_index index, const struct trace_amount *amount);

// The same for a gain of a region, which is written as part of a sum.
void ledger_add_to_sum(struct ledger *ledger, ledger_index index, const struct trace_amount *gain);

typedef ARRAY(struct trace_holding) holding_array;

void ledger_list_holdings(const struct ledger *ledger, holding_array *holdings);
