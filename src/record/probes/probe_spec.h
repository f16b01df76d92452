// Parses the value of --probe.
//
//   spec     = place [".." END] {option}
//   option   = ":args=" [argument {"," argument}] | ":file=" PATH | ":as=" NAME | ":stack=" BYTES
//   place    = "usdt:" PROVIDER ":" NAME | "func:" GLOB | "tracepoint:" GROUP ":" NAME
//   argument = value | "hex(" value ")" | "int(" value ")" | "str(" value ["," value] ")"
//
// A value is a sum of function_expression.h or, for a tracepoint, the name of a field.
#pragma once

#include "wire/functions.h"

#include <stdbool.h>
#include <stddef.h>

enum {
    PROBE_MOST_ARGUMENTS = 12
};

enum probe_type {
    PROBE_USDT,
    PROBE_FUNCTION,
    PROBE_TRACEPOINT,
};

enum probe_format {
    PROBE_DECIMAL,
    PROBE_HEXADECIMAL,
    PROBE_INT,
    PROBE_STRING,
    PROBE_LENGTH, // of the string before it
};

struct probe_argument {
    enum probe_format format;
    const char *text; // of its value
    struct wire_name_expression expression;
};

struct probe_spec {
    const char *text; // as the user wrote it
    enum probe_type type;
    const char *group;    // or provider; NULL for a function
    const char *names[2]; // the second is the end of a span, or NULL
    bool ends_at_return;
    const char *file, *kind; // the first may be NULL
    bool has_arguments;      // else it gets all that are numbers
    uint32_t stack_size;
    size_t argument_count;
    struct probe_argument arguments[PROBE_MOST_ARGUMENTS];
    char *storage;
};

// Returns NULL, or what was expected. `text` must outlive the spec. Clear it either way.
const char *probe_spec_parse(struct probe_spec *spec, const char *text);
void probe_spec_clear(struct probe_spec *spec);
