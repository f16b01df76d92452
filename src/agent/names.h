// Sends the program's strings to the recorder once, and refers to them by number afterwards.
//
// Each thread has its own numbers, so a name never depends on another thread's record. A new name
// takes the number of an old one, which is simply sent again if it comes back.
#pragma once

#include "agent/thread.h"

#include <wick.h>

// Each gives WIRE_NO_NAME if the record was lost. A number is good until the next call of any,
// except that a call never takes the number `spared`.
uint32_t names_number(struct thread *thread, const char *text, uint32_t spared);
uint32_t names_send(struct thread *thread, uint32_t number, uint64_t key,
                    const struct wick_site_ *site);

// Tags the thread's innermost unit. Does nothing if `thread` is NULL.
void names_write_tag(struct thread *thread, const char *key, const char *value);

// A hash of the text, which may be NULL.
uint64_t names_key(const char *text);

// A hash of all that a site says, for one that is not constant.
static inline uint64_t names_site_hash(const struct wick_site_ *site) {
    return call_stack_mix(call_stack_mix(names_key(site->name), site->line), names_key(site->file));
}

// A site is constant, so its address stands for it for as long as its library stays loaded.
static inline uint64_t names_site_key(const struct wick_site_ *site) {
    return (uint64_t)site |
           (uint64_t)atomic_load_explicit(&unwinder_generation, memory_order_relaxed) << 47;
}

static inline uint32_t names_site_number(const struct wick_site_ *site) {
    return (uint64_t)site / sizeof(uint64_t) % WIRE_NAME_COUNT;
}
