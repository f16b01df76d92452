// Reads the statements of a CodeInfo: Julia's IR, lowered or typed.
#pragma once

#include "agent/julia/print.h"

struct julia_code {
    julia_value info;
    julia_value instance; // the MethodInstance, for typed code
    struct julia_list statements;
};

// False if the runtime lacks any of the types or fields.
bool statements_learn(void);

struct julia_code statements_of(julia_value info, julia_value instance);

// Julia compiles macros, and some code that runs once, without inferring types.
bool statements_are_inferred(const struct julia_code *code);

// The operands of an Expr with that head, or of one that is assigned to a slot; else none.
struct julia_list statements_operands(julia_value statement, const char *head);
bool statements_is_expression(julia_value statement);

// Whether an operand is computed when the code runs.
bool statements_is_variable(julia_value operand);

// The statement that computes an SSA value; NULL for any other operand.
julia_value statements_definition(const struct julia_code *code, julia_value operand);

// The type that was inferred for a variable, or NULL.
julia_value statements_type(const struct julia_code *code, julia_value operand);

// The name of the global or function that an operand stands for, or "". `module` may be NULL, and
// is set only for a global.
const char *statements_name(const struct julia_code *code, julia_value operand,
                            julia_value *module);

// "" for NULL.
const char *statements_method_name(julia_value method);

// Those of a DataType; none for any other value.
struct julia_list statements_parameters(julia_value type);
const char *statements_type_name(julia_value type);
