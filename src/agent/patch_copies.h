// Puts the counting copies of a module's functions in place, and remembers where they are. The
// rules of patch.h apply.
#pragma once

#include "wire/copies.h"

// Maps room for the copies near their module. NULL if there is none. The list must be writable, and
// last until the module is removed.
const struct placed_copies *patch_copies_add(struct wire_copies *list, uint64_t bias);

// Sends the function to its copy. `place` gives the ready byte and the attaching function. Returns
// NULL, or the reason for a refusal, which leaves the function as it was.
const char *patch_copies_install(const struct placed_copies *placed, struct wire_copy *copy,
                                 struct copy_place place);

// After the last of them.
void patch_copies_seal(const struct placed_copies *placed);

// The module has been unloaded.
void patch_copies_remove(const struct placed_copies *placed);

// The jump at the entry of the counted function that holds the address, with the module's bias
// added. Its size is zero if there is no such function.
struct copy_patch patch_copies_entry(uint64_t address);

// As wire_copies_leave, for all modules. Safe in a signal handler.
bool patch_copies_leave(bool was_interrupted, uint64_t *instruction, uint64_t *stack_pointer);

// NULL unless the address is in a copy. Safe in a signal handler, as is the next.
const struct copy_alias *patch_copies_alias(uint64_t address);

// The place in a copy from which an instruction of its original runs, or else `address` itself.
uint64_t patch_copies_enter(uint64_t address);
