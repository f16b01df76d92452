// Writes a signature as a statement that Julia can run: precompile(Tuple{typeof(Main.f), Int64}).
//
// Unlike print.h it names modules and leaves nothing out, or else fails. It keeps to the few forms
// that src/formats/julia/julia_type.h accepts.
#pragma once

#include "agent/julia/values.h"

enum {
    JULIA_STATEMENT_SIZE = 4000 // what a name on the wire holds
};

// Returns NULL, or why the statement cannot be written.
const char *julia_print_statement(char statement[JULIA_STATEMENT_SIZE], julia_value signature);
