// Reads a function's machine code, lines and call targets from the file that holds it.
#pragma once

#include "symbols/namer.h"
#include "trace/function_code.h"

// For a function that a recording does not store. Fills the empty `code` with the function around
// `address` in a row of `modules`, from the file at the module's path. Fails, and says why, if that
// is gone or its build id is not the recorded one. Makes no connection.
bool function_reader_from_disk(const struct trace *trace, uint32_t module, uint64_t address,
                               struct function_code *code, struct error *error);
