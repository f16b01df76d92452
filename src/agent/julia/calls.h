// Counts the calls of each specialization that the JIT compiles, at its entry.
#pragma once

#include "agent/julia/llvm_hooks.h"

// `names` is what jl_emit_code returned.
void calls_mark_function(struct emission *emission, const void *names);

// Does nothing to a function that was not marked.
void calls_instrument(const struct llvm_writer *writer, llvm_value function);
