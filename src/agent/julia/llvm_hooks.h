// Follows a method through Julia's code generator, for calls, dynamic call sites and conversions.
//
// Julia's types are at hand only while it emits LLVM's IR, statement by statement. What is learnt
// then travels in the IR, and holds no address of the agent's. Counters and calls into the agent
// are added after optimisation, and only to modules that the JIT is about to load. Julia has
// decided what to inline before either step.
#pragma once

#include "agent/julia/llvm.h"
#include "agent/julia/statements.h"

// One method that is being emitted.
struct emission {
    struct julia_code code;
    struct llvm_writer writer; // Julia's own, from its first statement on
    llvm_value function;
    struct julia_text signature; // empty until it is needed
    uint32_t last_conversion;
};

// Places the hooks, once. False after a note if this Julia lacks any.
bool llvm_hooks_start(void);

const char *emission_signature(struct emission *emission);
