// Tells the recorder which code is where, as libraries come and go.
#pragma once

#include "agent/ring.h"

// Has the loader report every later change. `program` is a path that opens the executable.
void modules_watch(const char *program);

// Announces all that is loaded now. A forked child repeats what its parent knew, since the loader's
// list may have been in the middle of a change.
void modules_announce(struct ring *ring, bool is_forked);

// Call before the program itself maps part of a file as code, at an address of its choice.
void modules_notice_copy(int descriptor, uint64_t start, uint64_t size, uint64_t offset);

// Patches the functions that the user chose in the modules that are new, and announces all the
// patcher's code that the recorder does not yet know. The thread must have begun.
void modules_patch(struct ring *ring);
