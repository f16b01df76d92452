// What is known of an address in a generated function: its frames, and how to unwind from it.
#pragma once

#include "symbols/jit_code.h"
#include "symbols/namer.h"
#include "trace/function_code.h"
#include "unwind/cfi.h"

typedef ARRAY(struct named_frame) jit_frames;

// Appends the function, then what was inlined into it. The texts last as long as `texts` and the
// function's code both do. Node's and Python's names are split into function, file and line.
void jit_function_name(struct jit_function *function, uint64_t offset, struct arena *texts,
                       jit_frames *frames);

// Gives `code` the name and the lines of the function, which is placed at `start`.
void jit_function_describe(struct jit_function *function, uint64_t start,
                           struct function_code *code);

// False if it is to be unwound by its frame pointer.
bool jit_function_find_row(struct jit_function *function, uint64_t offset, struct cfi_row *row);
