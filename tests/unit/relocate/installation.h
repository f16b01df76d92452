// Installs the copy of one of the test's own functions, as the agent would, and takes it out again.
#pragma once

#include "relocate/counting_copy.h"

struct installation {
    struct counting_copy copy;
    struct copy_place place;
    uint64_t (*function)(uint64_t);
    uint8_t *replaced; // eight bytes for each patch
};

// Finds the function by its symbol, and makes the copy. Returns NULL or the refusal.
const char *installation_prepare(struct installation *installation, const char *name);
void installation_install(struct installation *installation);
void installation_remove(struct installation *installation);

// Clears the counters, and makes the next gate call for them again.
void installation_reset(void);
void installation_tally(const struct installation *installation, struct copy_counts *counts);

// For an address of this process in the copy.
struct copy_alias installation_alias(const struct installation *installation, uint64_t address);
void installation_count_stop(const struct installation *installation, uint64_t address);

// Whether an address of this process is in the original.
bool installation_contains(const struct installation *installation, uint64_t address);

int installation_set_up(void **state);
int installation_tear_down(void **state);
