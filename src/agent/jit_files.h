// Hands the recorder the perf maps and jitdumps that a process writes.
//
// One that is written only because of wick's options becomes a memory file, so nothing is left on
// disk however the program or wick ends, and the working folder need not be writable.
#pragma once

#include "wire/wire.h"

// A new memory file that the recorder has too, or a negative errno.
int jit_files_create(enum wire_jit_format format);

// From now on a jitdump is flushed after each function, so that the recorder learns of code before
// it runs. With `is_for_wick`, the file of that format goes to memory. Call it while there is one
// thread. False if that cannot be arranged.
bool jit_files_intercept(enum wire_jit_format format, bool is_for_wick);

// Call when the program maps a file as code, which is how a JIT announces its jitdump.
void jit_files_notice_mapping(int descriptor);
