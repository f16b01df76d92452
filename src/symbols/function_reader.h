// Reads a function's machine code, lines and call targets from the file that holds it.
#pragma once

#include "symbols/namer.h"
#include "trace/function_code.h"

// For a function that a recording does not store. Fills the empty `code` with the function around
// `address` in a row of `modules`, from the file at the module's path. Fails, and says why, if that
// is gone or its build id is not the recorded one. Makes no connection.
bool function_reader_from_disk(const struct trace *trace, uint32_t module, uint64_t address,
                               struct function_code *code, struct error *error);

// The rest is for the recorder, which has the image open.

// Gives `code` its name, lines and targets, and first its ranges if it has none. An object's code
// is not linked, so it must come with the bytes that were loaded. False if the function's bounds
// are unknown, it is too large, or the file has been overwritten.
bool function_reader_read(struct namer *namer, struct image *image, uint64_t address,
                          struct function_code *code);

// Names `target` in `code` if a symbol covers `address`, which is the same place in the image.
void function_reader_name_target(struct namer *namer, struct image *image, uint64_t address,
                                 uint64_t target, struct function_code *code);

// Adds the places of the frames, outermost first, and returns the innermost.
uint32_t function_reader_add_frames(struct function_code *code, struct named_frames frames);
