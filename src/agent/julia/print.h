// Writes types and signatures as a Julia user would, without module names: f(::Vector{Int64}).
//
// Julia's own printers allocate, or overflow the stack on some values. This one only reads, is
// bounded in depth and length, and is safe in a signal handler.
#pragma once

#include "agent/julia/values.h"

enum {
    JULIA_TEXT_SIZE = 1024
};

// Text that does not fit ends in an ellipsis. Start it with julia_text_clear, which is far cheaper
// than zeroing it.
struct julia_text {
    size_t length;
    char letters[JULIA_TEXT_SIZE];
};

static inline struct julia_text *julia_text_clear(struct julia_text *text) {
    text->length = 0;
    text->letters[0] = '\0';
    return text;
}

// Each appends, and returns the whole text.
const char *julia_print_text(struct julia_text *text, const char *piece);
const char *julia_print_number(struct julia_text *text, int64_t number);
const char *julia_print_bytes(struct julia_text *text, const void *data, size_t size); // as 0x01ff
const char *julia_print_type(struct julia_text *text, julia_value type);

// `signature` is a tuple type that starts with the function's type.
const char *julia_print_signature(struct julia_text *text, julia_value signature);

// A MethodInstance: its signature, or "top-level scope".
const char *julia_print_instance(struct julia_text *text, julia_value instance);

// The signature of a call with these values.
const char *julia_print_call(struct julia_text *text, julia_value function,
                             const julia_value *arguments, size_t count);
