#include "agent/julia/print.h"

#include "agent/julia/print_parts.h"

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

const char *julia_print_bytes(struct julia_text *text, const void *data, size_t size) {
    static const char digits[] = "0123456789abcdef";
    julia_print_text(text, "0x");
    while (size--) {
        unsigned char byte = ((const unsigned char *)data)[size];
        julia_print_text(text, (const char[]){digits[byte >> 4], digits[byte & 0xf], '\0'});
    }
    return text->letters;
}

static bool has_room(const struct julia_text *text) {
    return text->length <= LAST_LETTER;
}

static void print_around(struct julia_text *text, const char *before, const char *word,
                         const char *after) {
    julia_print_text(text, before);
    julia_print_text(text, word);
    julia_print_text(text, after);
}

static void print_list(struct julia_text *text, struct julia_list list, int depth) {
    for (size_t index = 0; index < list.count && has_room(text); index++) {
        julia_print_text(text, index ? ", " : "{");
        print_value(text, list.items[index], depth + 1);
    }
    julia_print_text(text, list.count ? "}" : "");
}

// The short name of a type such as Array{T, 1}, which then has fewer parameters; else its own.
static const char *alias_of(julia_value type, struct julia_list *parameters) {
    static const char *const arrays[][3] = {{"Array", "Vector", "Matrix"},
                                            {"AbstractArray", "AbstractVector", "AbstractMatrix"},
                                            {"DenseArray", "DenseVector", "DenseMatrix"},
                                            {"BitArray", "BitVector", "BitMatrix"}};
    const char *word = julia_type_word(type);
    julia_value last = parameters->count ? parameters->items[parameters->count - 1] : NULL;
    int64_t dimensions = last && julia_is(last, julia.types.int64) ? *(const int64_t *)last : 0;
    for (size_t row = 0; row < sizeof arrays / sizeof *arrays; row++) {
        if ((dimensions == 1 || dimensions == 2) && strcmp(word, arrays[row][0]) == 0) {
            parameters->count--;
            return arrays[row][dimensions];
        }
    }
    if (parameters->count == 3 && julia_is(parameters->items[0], julia.types.symbol) &&
        strcmp(julia_symbol_text(parameters->items[0]), "not_atomic") == 0 &&
        (julia_type_is_core(type, "GenericMemory") ||
         julia_type_is_core(type, "GenericMemoryRef"))) {
        *parameters = (struct julia_list){parameters->items + 1, 1};
        return word + strlen("Generic");
    }
    return word;
}

static bool print_named_tuple(struct julia_text *text, julia_value type, int depth) {
    struct julia_list parameters = julia_type_parameters(type);
    if (parameters.count != 2 || !julia_type_is_core(type, "NamedTuple") ||
        !julia_type_is_named(julia_type_of(parameters.items[0]), julia.names.tuple) ||
        !julia_type_is_named(parameters.items[1], julia.names.tuple))
        return false;
    struct julia_list types = julia_type_parameters(parameters.items[1]);
    if (types.count != julia_type_parameters(julia_type_of(parameters.items[0])).count)
        return false;
    julia_print_text(text, "@NamedTuple{");
    for (size_t index = 0; index < types.count && has_room(text); index++) {
        julia_print_text(text, index ? ", " : "");
        julia_print_text(text,
                         julia_symbol_text(((const julia_value *)parameters.items[0])[index]));
        if (types.items[index] != julia.types.any) {
            julia_print_text(text, "::");
            print_value(text, types.items[index], depth + 1);
        }
    }
    julia_print_text(text, "}");
    return true;
}

// `omitted` is the number of parameters at the end that are not shown.
static void print_data_type(struct julia_text *text, julia_value type, size_t omitted, int depth) {
    struct julia_list parameters = julia_type_parameters(type);
    if (julia_type_function(type)) {
        print_around(text, "typeof(", julia_type_function(type), ")");
    } else if (julia_type_is_repetition(type)) {
        julia_print_text(text, "NTuple{");
        julia_print_number(text, (int64_t)parameters.count);
        julia_print_text(text, ", ");
        print_value(text, parameters.items[0], depth + 1);
        julia_print_text(text, "}");
    } else if (!parameters.count && julia_type_name(type) == julia.names.tuple) {
        julia_print_text(text, "Tuple{}");
    } else if (type == julia_field(julia.names.tuple, julia.at.name_wrapper)) {
        julia_print_text(text, "Tuple");
    } else if (!print_named_tuple(text, type, depth)) {
        const char *word = alias_of(type, &parameters);
        bool is_plain = julia_word_is_plain(word, true);
        print_around(text, is_plain ? "" : "var\"", word, is_plain ? "" : "\"");
        parameters.count -= omitted;
        print_list(text, parameters, depth);
    }
}

// Julia makes these up for the likes of Vector{<:Real}.
static bool is_nameless(julia_value variable) {
    return *julia_symbol_text(julia_field(variable, julia.at.variable_name)) == '#';
}

static void print_variable(struct julia_text *text, julia_value variable, bool shows_bounds,
                           int depth) {
    julia_value lower = julia_variable_lower(variable);
    julia_value upper = julia_field(variable, julia.at.variable_upper);
    bool has_lower = lower != julia.types.bottom, has_upper = upper != julia.types.any;
    if (shows_bounds && has_lower && has_upper) {
        print_value(text, lower, depth + 1);
        julia_print_text(text, "<:");
    }
    if (!is_nameless(variable))
        julia_print_text(text, julia_symbol_text(julia_field(variable, julia.at.variable_name)));
    if (shows_bounds && (has_lower || has_upper || is_nameless(variable))) {
        julia_print_text(text, has_lower && !has_upper ? ">:" : "<:");
        print_value(text, has_lower && !has_upper ? lower : upper, depth + 1);
    }
}

// The first `count` variables of a UnionAll.
static void print_where(struct julia_text *text, julia_value type, size_t count, int depth) {
    julia_value named[MAX_DEPTH];
    size_t named_count = 0;
    for (; count-- && named_count < MAX_DEPTH; type = julia_field(type, julia.at.all_body))
        if (!is_nameless(julia_field(type, julia.at.all_variable)))
            named[named_count++] = julia_field(type, julia.at.all_variable);
    for (size_t index = 0; index < named_count; index++) {
        julia_print_text(text, index ? ", " : named_count > 1 ? " where {" : " where ");
        print_variable(text, named[index], true, depth);
    }
    julia_print_text(text, named_count > 1 ? "}" : "");
}

static size_t variable_count(julia_value type) {
    size_t count = 0;
    for (; julia_is(type, julia.types.union_all); type = julia_field(type, julia.at.all_body))
        count++;
    return count;
}

static julia_value variable_at(julia_value type, size_t index) {
    while (index--)
        type = julia_field(type, julia.at.all_body);
    return julia_field(type, julia.at.all_variable);
}

// Whether a variable says no more than the type's definition does. A bound that depends on another
// parameter is a new object in each use, so those are compared by name.
static bool is_as_declared(julia_value variable, julia_value declared) {
    julia_value own = julia_type_body(julia_field(variable, julia.at.variable_upper));
    julia_value other = julia_type_body(julia_field(declared, julia.at.variable_upper));
    return julia_variable_lower(variable) == julia_variable_lower(declared) &&
           (own == other || (julia_is(own, julia.types.data_type) &&
                             julia_type_is_named(other, julia_type_name(own))));
}

// How many parameters at the end are simply not given, as N in Array{Int64}.
static size_t free_count(julia_value type) {
    julia_value body = julia_type_body(type);
    if (!julia_is(body, julia.types.data_type) || julia_type_name(body) == julia.names.tuple)
        return 0;
    struct julia_list all = julia_type_parameters(body), shown = all;
    alias_of(body, &shown);
    struct julia_list declared = julia_type_parameters(
        julia_type_body(julia_field(julia_type_name(body), julia.at.name_wrapper)));
    size_t variables = variable_count(type), count = 0;
    for (; count < shown.count && count < variables; count++) {
        const julia_value *parameter = shown.items + shown.count - 1 - count;
        if (*parameter != variable_at(type, variables - 1 - count) ||
            !is_as_declared(*parameter, declared.items[parameter - all.items]))
            break;
        for (const julia_value *other = shown.items; other < parameter; other++)
            if (*other == *parameter)
                return count;
    }
    return count;
}

static void print_union_all(struct julia_text *text, julia_value type, int depth) {
    size_t omitted = free_count(type);
    if (omitted)
        print_data_type(text, julia_type_body(type), omitted, depth);
    else
        print_value(text, julia_type_body(type), depth);
    print_where(text, type, variable_count(type) - omitted, depth);
}

static void print_union(struct julia_text *text, julia_value type, int depth) {
    julia_print_text(text, "Union{");
    while (julia_is(type, julia.types.union_type) && has_room(text)) {
        print_value(text, julia_field(type, julia.at.union_first), depth + 1);
        julia_print_text(text, ", ");
        type = julia_field(type, julia.at.union_second);
    }
    print_value(text, type, depth + 1);
    julia_print_text(text, "}");
}

static void print_symbol(struct julia_text *text, julia_value symbol) {
    const char *word = julia_symbol_text(symbol);
    bool is_plain = julia_word_is_plain(word, true);
    print_around(text, is_plain ? ":" : "Symbol(\"", word, is_plain ? "" : "\")");
}

// A value without fields. Different values always give different texts.
static void print_primitive(struct julia_text *text, julia_value type, const char *data,
                            int depth) {
    size_t size = julia_type_layout(type)->size;
    const char *word = julia_type_word(type);
    bool is_core = julia_type_is_core(type, word);
    if (type == julia.types.int64) {
        julia_print_number(text, *(const int64_t *)data);
    } else if (type == julia.types.boolean) {
        julia_print_text(text, *data ? "true" : "false");
    } else if (julia_type_function(type)) {
        julia_print_text(text, julia_type_function(type));
    } else if (is_core && strcmp(word, "Nothing") == 0) {
        julia_print_text(text, "nothing");
    } else if (is_core && strcmp(word, "Char") == 0 && data[3] >= ' ') {
        print_around(text, "'", (const char[]){data[3], '\0'}, "'");
    } else if (is_core && julia_word_is_among(word, "UInt8 UInt16 UInt32 UInt64")) {
        julia_print_bytes(text, data, size);
    } else {
        print_value(text, type, depth + 1);
        julia_print_text(text, "(");
        if (size)
            julia_print_bytes(text, data, size);
        julia_print_text(text, ")");
    }
}

static void print_tuple(struct julia_text *text, julia_value tuple, int depth) {
    struct julia_list types = julia_type_parameters(julia_type_of(tuple));
    const char *start, *end = (const char *)tuple;
    julia_print_text(text, "(");
    for (size_t index = 0; index < types.count && has_room(text); index++) {
        julia_print_text(text, index ? ", " : "");
        if (!julia_tuple_next(types.items[index], &start, &end)) {
            julia_print_text(text, "…");
            break;
        }
        if (types.items[index] == julia.types.symbol)
            print_symbol(text, *(const julia_value *)start);
        else
            print_primitive(text, types.items[index], start, depth);
    }
    julia_print_text(text, types.count == 1 ? ",)" : ")");
}

static void print_parameter(struct julia_text *text, julia_value value, int depth) {
    julia_value type = julia_type_of(value);
    const char *start, *end = (const char *)value;
    if (type == julia.types.symbol) {
        print_symbol(text, value);
    } else if (type == julia.types.module) {
        julia_print_text(text, julia_symbol_text(julia_module_name(value)));
    } else if (julia_type_name(type) == julia.names.tuple) {
        print_tuple(text, value, depth);
    } else if (julia_tuple_next(type, &start, &end)) {
        print_primitive(text, type, start, depth);
    } else {
        print_value(text, type, depth + 1);
        julia_print_text(text, "(…)");
    }
}

static void print_value(struct julia_text *text, julia_value value, int depth) {
    if (!value || depth > MAX_DEPTH || !has_room(text)) {
        julia_print_text(text, "…");
    } else if (value == julia.types.bottom) {
        julia_print_text(text, "Union{}");
    } else if (julia_is(value, julia.types.data_type)) {
        print_data_type(text, value, 0, depth);
    } else if (julia_is(value, julia.types.union_all)) {
        print_union_all(text, value, depth);
    } else if (julia_is(value, julia.types.union_type)) {
        print_union(text, value, depth);
    } else if (julia_is(value, julia.types.variable)) {
        print_variable(text, value, is_nameless(value), depth);
    } else if (julia_is(value, julia.types.vararg)) {
        julia_value parts[] = {julia_field(value, julia.at.vararg_type),
                               julia_field(value, julia.at.vararg_count)};
        julia_print_text(text, "Vararg");
        if (parts[0])
            print_list(text, (struct julia_list){parts, parts[1] ? 2 : 1}, depth);
    } else {
        print_parameter(text, value, depth);
    }
}

const char *julia_print_type(struct julia_text *text, julia_value type) {
    print_value(text, type, 0);
    return text->letters;
}

static void print_callee(struct julia_text *text, julia_value type) {
    julia_value body = julia_type_body(type);
    if (julia_type_function(type)) {
        julia_print_text(text, julia_type_function(type));
    } else if (julia_type_is_named(body, julia.names.type) && body == type) {
        print_value(text, julia_type_parameters(body).items[0], 0);
    } else {
        julia_print_text(text, "(::");
        print_value(text, type, 0);
        julia_print_text(text, ")");
    }
}

const char *julia_print_signature(struct julia_text *text, julia_value signature) {
    julia_value body = julia_type_body(signature);
    if (!julia_type_is_named(body, julia.names.tuple) || !julia_type_parameters(body).count)
        return julia_print_type(text, signature);
    struct julia_list types = julia_type_parameters(body);
    print_callee(text, types.items[0]);
    julia_print_text(text, "(");
    for (size_t index = 1; index < types.count && has_room(text); index++) {
        julia_print_text(text, index > 1 ? ", ::" : "::");
        print_value(text, types.items[index], 0);
    }
    julia_print_text(text, ")");
    print_where(text, signature, variable_count(signature), 0);
    return text->letters;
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
    for (size_t index = 0; index < count && has_room(text); index++) {
        bool is_type = julia_is_type(arguments[index]);
        julia_print_text(text, index ? ", ::" : "::");
        julia_print_text(text, is_type ? "Type{" : "");
        print_value(text, is_type ? arguments[index] : julia_type_of(arguments[index]), 0);
        julia_print_text(text, is_type ? "}" : "");
    }
    return julia_print_text(text, ")");
}
