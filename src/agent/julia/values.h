// Reads Julia's objects without julia.h, which would tie the agent to one version. The offsets of
// fields are asked of the runtime. Nothing here allocates or calls Julia, once it has been learnt.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef const struct julia_object *julia_value;

enum {
    JULIA_TAG_BITS = 15,        // of an object's header; the rest is its type
    JULIA_SMALL_TAGS = 64 << 4, // a lower type is an offset in a table
    JULIA_MARKED = 1,
    JULIA_OLD = 2,
    JULIA_NO_FIELD = -1,
    JULIA_FIRST_VERSION_WITH_MEMORY = 11, // an array then has one more word before its length
};

extern struct julia_layouts {
    int minor_version;
    const julia_value *small_types;
    struct {
        julia_value data_type, union_type, union_all, bottom, variable, vararg, symbol, module;
        julia_value method, method_instance, code_instance, function, any, int64, boolean;
    } types;
    struct {
        julia_value type, tuple, array; // the TypeName of each
    } names;
    struct {
        int type_name, type_super, type_parameters, name_name, name_module, name_wrapper;
        int union_first, union_second, all_variable, all_body, variable_name, variable_upper;
        int vararg_type, vararg_count, instance_definition, instance_signature;
        int method_name, method_file, method_line, method_signature, code_definition;
    } at;
} julia;

// False if the runtime lacks any of the above.
bool julia_values_learn(void);

// The value of one of the runtime's variables, such as jl_code_instance_type, or NULL.
julia_value julia_global(const char *name);

// JULIA_NO_FIELD if the type is NULL or has no such field. For use while the adapter starts.
int julia_field_offset(julia_value type, const char *field);

static inline uintptr_t julia_header(julia_value value) {
    return ((const uintptr_t *)value)[-1];
}

// Stands for the value's type, and is quicker to find.
static inline uintptr_t julia_tag(julia_value value) {
    return julia_header(value) & ~(uintptr_t)JULIA_TAG_BITS;
}

static inline julia_value julia_type_of_tag(uintptr_t tag) {
    return tag < JULIA_SMALL_TAGS ? julia.small_types[tag / sizeof(julia_value)] : (julia_value)tag;
}

static inline julia_value julia_type_of(julia_value value) {
    return julia_type_of_tag(julia_tag(value));
}

static inline bool julia_is(julia_value value, julia_value type) {
    return value && julia_type_of(value) == type;
}

static inline bool julia_is_type(julia_value value) {
    julia_value kind = julia_type_of(value);
    return (kind == julia.types.data_type) | (kind == julia.types.union_all) |
           (kind == julia.types.union_type) | (value == julia.types.bottom);
}

static inline julia_value julia_field(julia_value value, int offset) {
    return *(const julia_value *)((const char *)value + offset);
}

// The MethodInstance that code was compiled for. Julia passes either that or a CodeInstance,
// depending on its version. NULL if it is neither.
static inline julia_value julia_code_instance(julia_value code) {
    if (julia_is(code, julia.types.code_instance))
        code = julia_field(code, julia.at.code_definition);
    return julia_is(code, julia.types.method_instance) ? code : NULL;
}

// NULL unless it is a MethodInstance of a method.
static inline julia_value julia_instance_method(julia_value instance) {
    julia_value method = julia_is(instance, julia.types.method_instance)
                             ? julia_field(instance, julia.at.instance_definition)
                             : NULL;
    return julia_is(method, julia.types.method) ? method : NULL;
}

static inline int32_t julia_method_line(julia_value method) {
    return *(const int32_t *)((const char *)method + julia.at.method_line);
}

struct julia_list {
    const julia_value *items;
    size_t count;
};

// Empty unless it is a Vector.
static inline struct julia_list julia_array_items(julia_value vector) {
    if (!vector || julia_field(julia_type_of(vector), julia.at.type_name) != julia.names.array)
        return (struct julia_list){0};
    const size_t *words = (const size_t *)vector;
    return (struct julia_list){
        (const julia_value *)words[0],
        words[julia.minor_version >= JULIA_FIRST_VERSION_WITH_MEMORY ? 2 : 1]};
}

// Symbols, simple vectors and modules have no fields to ask for.
static inline const char *julia_symbol_text(julia_value symbol) {
    return (const char *)symbol + 3 * sizeof(void *);
}

static inline size_t julia_vector_length(julia_value simple_vector) {
    return *(const size_t *)simple_vector;
}

static inline const julia_value *julia_vector_items(julia_value simple_vector) {
    return (const julia_value *)simple_vector + 1;
}

static inline julia_value julia_module_name(julia_value module) {
    return julia_field(module, 0);
}

static inline julia_value julia_module_parent(julia_value module) {
    return julia_field(module, sizeof(julia_value));
}
