#include "agent/julia/print.h"

#include <string.h>

enum {
    MAX_DEPTH = 10,
    LAST_LETTER = JULIA_TEXT_SIZE - sizeof "…",
};

static void print_value(struct julia_text *text, julia_value value, int depth);

const char *julia_print_text(struct julia_text *text, const char *piece) {
    if (text->length > LAST_LETTER)
        return text->letters;
    while (*piece && text->length < LAST_LETTER)
        text->letters[text->length++] = *piece++;
    text->letters[text->length] = '\0';
    if (*piece) {
        // Not inside a character.
        for (unsigned char next = (unsigned char)*piece; text->length && (next & 0xc0) == 0x80;)
            next = (unsigned char)text->letters[--text->length];
        memcpy(text->letters + text->length, "…", sizeof "…");
        text->length = JULIA_TEXT_SIZE - 1;
    }
    return text->letters;
}

const char *julia_print_number(struct julia_text *text, int64_t number) {
    char digits[24], *digit = digits + sizeof digits - 1;
    uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;
    *digit = '\0';
    do
        *--digit = (char)('0' + rest % 10);
    while (rest /= 10);
    if (number < 0)
        *--digit = '-';
    return julia_print_text(text, digit);
}

static const char *name_of(julia_value type) {
    return julia_symbol_text(
        julia_field(julia_field(type, julia.at.type_name), julia.at.name_name));
}

static bool is_named(julia_value type, julia_value name) {
    return julia_is(type, julia.types.data_type) && julia_field(type, julia.at.type_name) == name;
}

// The type of the function f is called #f, and that of a closure #f#1 or #1#2.
static bool is_function_type(julia_value type) {
    return julia_is(type, julia.types.data_type) && *name_of(type) == '#';
}

static void print_list(struct julia_text *text, const julia_value *items, size_t count, int depth) {
    for (size_t index = 0; index < count && text->length <= LAST_LETTER; index++) {
        julia_print_text(text, index ? ", " : "{");
        print_value(text, items[index], depth + 1);
    }
    julia_print_text(text, count ? "}" : "");
}

// Those that were given: the free ones at the end of Array{Int64, N} where N are left out.
static size_t given_count(const julia_value *parameters, size_t count) {
    while (count && julia_is(parameters[count - 1], julia.types.variable))
        count--;
    return count;
}

static void print_data_type(struct julia_text *text, julia_value type, int depth) {
    julia_value vector = julia_field(type, julia.at.type_parameters);
    const julia_value *parameters = julia_vector_items(vector);
    size_t count = julia_vector_length(vector);
    const char *name = name_of(type);
    if (is_function_type(type) && !count) {
        julia_print_text(text, "typeof(");
        julia_print_text(text, name + 1);
        julia_print_text(text, ")");
        return;
    }
    if (is_named(type, julia.names.array) && julia_is(parameters[1], julia.types.int64)) {
        int64_t dimensions = *(const int64_t *)parameters[1];
        name = dimensions == 1 ? "Vector" : dimensions == 2 ? "Matrix" : name;
        count -= dimensions == 1 || dimensions == 2;
    } else if (count == 3 && julia_is(parameters[0], julia.types.symbol) &&
               strcmp(julia_symbol_text(parameters[0]), "not_atomic") == 0) {
        name += strlen("Generic"); // of GenericMemory and GenericMemoryRef
        parameters++;
        count = 1;
    }
    julia_print_text(text, name);
    if (is_named(type, julia.names.tuple) && !count)
        julia_print_text(text, "{}");
    print_list(text, parameters,
               is_named(type, julia.names.tuple) ? count : given_count(parameters, count), depth);
}

static void print_members(struct julia_text *text, julia_value type, int depth) {
    while (julia_is(type, julia.types.union_type) && text->length <= LAST_LETTER) {
        print_value(text, julia_field(type, julia.at.union_first), depth + 1);
        julia_print_text(text, ", ");
        type = julia_field(type, julia.at.union_second);
    }
    print_value(text, type, depth + 1);
}

// A tuple or number as a parameter. Only the common ones are spelt out.
static void print_plain(struct julia_text *text, julia_value value, int depth) {
    julia_value type = julia_type_of(value);
    if (type == julia.types.int64) {
        julia_print_number(text, *(const int64_t *)value);
    } else if (type == julia.types.boolean) {
        julia_print_text(text, *(const char *)value ? "true" : "false");
    } else if (type == julia.types.symbol) {
        julia_print_text(text, ":");
        julia_print_text(text, julia_symbol_text(value));
    } else if (is_function_type(type)) {
        julia_print_text(text, name_of(type) + 1);
    } else if (is_named(type, julia.names.tuple)) {
        julia_value fields = julia_field(type, julia.at.type_parameters);
        julia_print_text(text, "(");
        for (size_t index = 0; index < julia_vector_length(fields); index++) {
            julia_value field = julia_vector_items(fields)[index];
            julia_print_text(text, index ? ", " : "");
            if (field == julia.types.symbol) {
                print_plain(text, ((const julia_value *)value)[index], depth);
            } else if (field == julia.types.int64) {
                julia_print_number(text, ((const int64_t *)value)[index]);
            } else {
                julia_print_text(text, "…");
                break;
            }
        }
        julia_print_text(text, julia_vector_length(fields) == 1 ? ",)" : ")");
    } else {
        print_value(text, type, depth + 1);
        julia_print_text(text, "(…)");
    }
}

static julia_value without_variables(julia_value type) {
    while (julia_is(type, julia.types.union_all))
        type = julia_field(type, julia.at.all_body);
    return type;
}

static void print_value(struct julia_text *text, julia_value value, int depth) {
    value = without_variables(value);
    if (!value || depth > MAX_DEPTH || text->length > LAST_LETTER) {
        julia_print_text(text, "…");
    } else if (value == julia.types.bottom) {
        julia_print_text(text, "Union{}");
    } else if (julia_is(value, julia.types.data_type)) {
        print_data_type(text, value, depth);
    } else if (julia_is(value, julia.types.union_type)) {
        julia_print_text(text, "Union{");
        print_members(text, value, depth);
        julia_print_text(text, "}");
    } else if (julia_is(value, julia.types.variable)) {
        julia_print_text(text, julia_symbol_text(julia_field(value, julia.at.variable_name)));
    } else if (julia_is(value, julia.types.vararg)) {
        julia_value parts[] = {julia_field(value, julia.at.vararg_type),
                               julia_field(value, julia.at.vararg_count)};
        julia_print_text(text, "Vararg");
        print_list(text, parts,
                   !parts[0]   ? 0
                   : !parts[1] ? 1
                               : given_count(parts + 1, 1) + 1,
                   depth);
    } else {
        print_plain(text, value, depth);
    }
}

const char *julia_print_type(struct julia_text *text, julia_value type) {
    print_value(text, type, 0);
    return text->letters;
}

static void print_callee(struct julia_text *text, julia_value type) {
    type = without_variables(type);
    if (is_function_type(type)) {
        julia_print_text(text, name_of(type) + 1);
    } else if (is_named(type, julia.names.type)) {
        print_value(text, julia_vector_items(julia_field(type, julia.at.type_parameters))[0], 0);
    } else {
        julia_print_text(text, "(::");
        print_value(text, type, 0);
        julia_print_text(text, ")");
    }
}

const char *julia_print_signature(struct julia_text *text, julia_value signature) {
    signature = without_variables(signature);
    julia_value vector = is_named(signature, julia.names.tuple)
                             ? julia_field(signature, julia.at.type_parameters)
                             : NULL;
    if (!vector || !julia_vector_length(vector))
        return julia_print_type(text, signature);
    print_callee(text, julia_vector_items(vector)[0]);
    julia_print_text(text, "(");
    for (size_t index = 1; index < julia_vector_length(vector); index++) {
        julia_print_text(text, index > 1 ? ", ::" : "::");
        print_value(text, julia_vector_items(vector)[index], 0);
    }
    return julia_print_text(text, ")");
}

const char *julia_print_instance(struct julia_text *text, julia_value instance) {
    if (!julia_is(julia_field(instance, julia.at.instance_definition), julia.types.method))
        return julia_print_text(text, "top-level scope");
    return julia_print_signature(text, julia_field(instance, julia.at.instance_signature));
}

const char *julia_print_call(struct julia_text *text, julia_value function,
                             const julia_value *arguments, size_t count) {
    if (julia_is_type(function))
        print_value(text, function, 0);
    else
        print_callee(text, julia_type_of(function));
    julia_print_text(text, "(");
    for (size_t index = 0; index < count && text->length <= LAST_LETTER; index++) {
        bool is_type = julia_is_type(arguments[index]);
        julia_print_text(text, index ? ", ::" : "::");
        julia_print_text(text, is_type ? "Type{" : "");
        print_value(text, is_type ? arguments[index] : julia_type_of(arguments[index]), 0);
        julia_print_text(text, is_type ? "}" : "");
    }
    return julia_print_text(text, ")");
}
