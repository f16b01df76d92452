// What both printers need to know of types and of the values that they have as parameters.
#pragma once

#include "agent/julia/values.h"

static inline struct julia_list julia_type_parameters(julia_value data_type) {
    julia_value vector = julia_field(data_type, julia.at.type_parameters);
    return (struct julia_list){julia_vector_items(vector), julia_vector_length(vector)};
}

static inline julia_value julia_type_name(julia_value data_type) {
    return julia_field(data_type, julia.at.type_name);
}

static inline const char *julia_type_word(julia_value data_type) {
    return julia_symbol_text(julia_field(julia_type_name(data_type), julia.at.name_name));
}

static inline bool julia_type_is_named(julia_value type, julia_value name) {
    return julia_is(type, julia.types.data_type) && julia_type_name(type) == name;
}

// Without its `where`s.
static inline julia_value julia_type_body(julia_value type) {
    while (julia_is(type, julia.types.union_all))
        type = julia_field(type, julia.at.all_body);
    return type;
}

// A TypeVar is a name, a lower bound and an upper bound.
static inline julia_value julia_variable_lower(julia_value variable) {
    return julia_field(variable, julia.at.variable_upper - (int)sizeof(julia_value));
}

// The start of a jl_datatype_layout_t.
struct julia_type_layout {
    uint32_t size, field_count;
};

// Of a type that has values. `instance` and `layout` follow `parameters` and `types` in a DataType.
static inline const struct julia_type_layout *julia_type_layout(julia_value data_type) {
    return (const struct julia_type_layout *)julia_field(
        data_type, julia.at.type_parameters + 3 * (int)sizeof(julia_value));
}

// The name f of a global function, if this is typeof(f). NULL for closures and other types.
const char *julia_type_function(julia_value type);

// Whether the type is the one of this name in Core.
bool julia_type_is_core(julia_value data_type, const char *word);

// Whether it is a tuple type of more than three elements that are all the same.
bool julia_type_is_repetition(julia_value data_type);

// Where a tuple that is a type's parameter keeps the element of type `element`, given the end of
// the one before, which it moves on. False for elements that are neither symbols nor primitive.
bool julia_tuple_next(julia_value element, const char **start, const char **end);

// Whether Julia reads the text as a name without var"...". Bytes beyond ASCII count as letters only
// if `allows_unicode`.
bool julia_word_is_plain(const char *word, bool allows_unicode);

// Whether the word is one of those in `list`, which have spaces between them.
bool julia_word_is_among(const char *word, const char *list);
