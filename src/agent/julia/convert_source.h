// Reads calls of `convert` in a method's lowered code. Lowering refers to Base's own binding in the
// calls that it adds, whereas a call that someone wrote goes through their module.
#pragma once

#include "agent/julia/statements.h"

enum written_call {
    CALL_OF_OTHER,
    CALL_IMPLICIT,
    CALL_EXPLICIT,
};

bool convert_source_learn(void);

// Base, Core, or a module inside them.
bool convert_source_is_base(julia_value module);

// Whether conversions in a function of this module and name are implicit, whoever wrote the call.
bool convert_source_is_plumbing(julia_value module, const char *function);
julia_value convert_source_module(julia_value method);

// No statements if the method has no source. Nothing roots the result, so it is good only until the
// next call into Julia.
struct julia_code convert_source_of(julia_value method);

enum written_call convert_source_callee(const struct julia_code *code, julia_value callee);
enum written_call convert_source_call(const struct julia_code *code, size_t statement);
