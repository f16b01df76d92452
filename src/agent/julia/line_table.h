// The line table of a CodeInfo in Julia 1.10. Its entries count from one.
#pragma once

#include "agent/julia/statements.h"

// A LineInfoNode.
struct line_entry {
    julia_value module, function, file;
    int32_t line;
    uint32_t inlined_at;
};

// False if this Julia has no such tables.
bool line_table_learn(void);

// NULL if there is none of that number.
const struct line_entry *line_table_entry(const struct julia_code *code, size_t number);

// The number of a statement's entry, or zero.
size_t line_table_place(const struct julia_code *code, size_t statement);

const char *line_table_function(const struct line_entry *entry);

// The method that the entry lies in, or NULL if that is not certain.
julia_value line_table_method(const struct line_entry *entry);
