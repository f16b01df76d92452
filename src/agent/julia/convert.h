// Finds the conversions in each method that the JIT compiles, and makes its code report them.
#pragma once

#include "agent/julia/llvm_hooks.h"

// Call before a statement is emitted. True if the builder's debug location was changed for it.
bool convert_mark_statement(struct emission *emission, size_t index, llvm_metadata location);

// Call once a method with conversions has been emitted.
void convert_finish_emission(struct emission *emission);

// Does nothing to a function without marks.
void convert_instrument(const struct llvm_writer *writer, llvm_value function);
