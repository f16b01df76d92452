#include "agent/julia/print_exact.h"

#include "agent/julia/print.h"
#include "agent/julia/print_parts.h"

#include <string.h>

enum {
    MAX_DEPTH = 48
};

// Those of Core's types that every module sees.
static const char exported_types[] =
    "Any Array AbstractArray AbstractChar AbstractFloat AbstractString Bool Char DataType "
    "DenseArray Exception Expr Float16 Float32 Float64 Function GenericMemory GenericMemoryRef "
    "GlobalRef IO Int8 Int16 Int32 Int64 Int128 Integer LineNumberNode Method Module NamedTuple "
    "Nothing Number Pair Ptr QuoteNode Real Ref Signed String Symbol Task Tuple Type TypeVar UInt8 "
    "UInt16 UInt32 UInt64 UInt128 UndefInitializer Union UnionAll Unsigned WeakRef";

static const char keywords[] = "baremodule begin break catch const continue do else elseif end "
                               "export finally for function global if import let local macro "
                               "module quote return struct try using while";

struct printer {
    char *letters;
    size_t length;
    const char *failure;
    size_t depth, variable_count;
    julia_value variables[MAX_DEPTH]; // that are bound here; each is called T and its position
};

static void put_value(struct printer *printer, julia_value value);

static void put(struct printer *printer, const char *piece) {
    while (*piece && printer->length < JULIA_STATEMENT_SIZE - 1)
        printer->letters[printer->length++] = *piece++;
    if (*piece)
        printer->failure = "its signature is too long";
}

// Not inlined, which would put the buffer into every level of the recursion.
__attribute__((noinline)) static void put_number(struct printer *printer, int64_t number) {
    struct julia_text text;
    put(printer, julia_print_number(julia_text_clear(&text), number));
}

__attribute__((noinline)) static void put_bytes(struct printer *printer, const void *data,
                                                size_t size) {
    struct julia_text text;
    put(printer, julia_print_bytes(julia_text_clear(&text), data, size));
}

static void put_quoted(struct printer *printer, const char *opening, const char *word) {
    for (const unsigned char *letter = (const unsigned char *)word; *letter; letter++)
        if (*letter < ' ' || *letter == '"' || *letter == '\\' || *letter == '$')
            printer->failure = "a name in its signature needs escapes";
    put(printer, opening);
    put(printer, word);
    put(printer, "\"");
}

static void put_name(struct printer *printer, const char *word) {
    if (julia_word_is_plain(word, false) && !julia_word_is_among(word, keywords))
        put(printer, word);
    else
        put_quoted(printer, "var\"", word);
}

static void put_module(struct printer *printer, julia_value module) {
    const char *word = julia_symbol_text(julia_module_name(module));
    julia_value parent = julia_module_parent(module);
    if (strcmp(word, "anonymous") == 0 || printer->depth == MAX_DEPTH) {
        printer->failure = "it belongs to a module without a name";
        return;
    }
    if (parent && parent != module && !julia_word_is_among(word, "Base Core")) {
        printer->depth++;
        put_module(printer, parent);
        printer->depth--;
        put(printer, ".");
    }
    put_name(printer, word);
}

static void put_owner(struct printer *printer, julia_value type) {
    put_module(printer, julia_field(julia_type_name(type), julia.at.name_module));
    put(printer, ".");
}

static void put_function(struct printer *printer, julia_value type) {
    const char *word = julia_type_function(type);
    put_owner(printer, type);
    if (julia_word_is_among(word,
                            "+ - * / // \\ ^ % & | ~ ! < > <= >= == != === !== << >> >>> |>")) {
        put(printer, ":(");
        put(printer, word);
        put(printer, ")");
    } else {
        put_name(printer, word);
    }
}

// A name that starts with two # may be a closure's, but either way it is the name of the type.
static bool is_function(julia_value type) {
    const char *word = julia_type_function(type);
    return word && *word != '#';
}

static void put_type_name(struct printer *printer, julia_value type) {
    const char *word = julia_type_word(type);
    if (!julia_type_is_core(type, word) || !julia_word_is_among(word, exported_types))
        put_owner(printer, type);
    put_name(printer, word);
}

static void put_list(struct printer *printer, struct julia_list list) {
    put(printer, "{");
    for (size_t index = 0; index < list.count && !printer->failure; index++) {
        put(printer, index ? ", " : "");
        put_value(printer, list.items[index]);
    }
    put(printer, "}");
}

static void put_data_type(struct printer *printer, julia_value type) {
    struct julia_list parameters = julia_type_parameters(type);
    if (is_function(type)) {
        put(printer, "typeof(");
        put_function(printer, type);
        put(printer, ")");
    } else if (julia_type_is_repetition(type)) {
        put(printer, "NTuple{");
        put_number(printer, (int64_t)parameters.count);
        put(printer, ", ");
        put_value(printer, parameters.items[0]);
        put(printer, "}");
    } else {
        put_type_name(printer, type);
        if (parameters.count || julia_type_name(type) == julia.names.tuple)
            put_list(printer, parameters);
    }
}

static void put_union(struct printer *printer, julia_value type) {
    put(printer, "Union{");
    for (; julia_is(type, julia.types.union_type) && !printer->failure;
         type = julia_field(type, julia.at.union_second)) {
        put_value(printer, julia_field(type, julia.at.union_first));
        put(printer, ", ");
    }
    put_value(printer, type);
    put(printer, "}");
}

static void put_variable(struct printer *printer, julia_value variable) {
    size_t position = printer->variable_count;
    while (position && printer->variables[position - 1] != variable)
        position--;
    if (!position)
        printer->failure = "its signature has a free type variable";
    put(printer, "T");
    put_number(printer, (int64_t)position);
}

static void put_union_all(struct printer *printer, julia_value type) {
    julia_value body = julia_type_body(type), variable = julia_field(type, julia.at.all_variable);
    if (julia_is(body, julia.types.data_type) &&
        julia_field(julia_type_name(body), julia.at.name_wrapper) == type) {
        put_type_name(printer, body);
        return;
    }
    printer->variables[printer->variable_count++] = variable;
    put(printer, "(");
    put_value(printer, julia_field(type, julia.at.all_body));
    put(printer, " where ");
    if (julia_variable_lower(variable) != julia.types.bottom) {
        put_value(printer, julia_variable_lower(variable));
        put(printer, "<:");
    }
    put_variable(printer, variable);
    put(printer, "<:");
    put_value(printer, julia_field(variable, julia.at.variable_upper));
    put(printer, ")");
    printer->variable_count--;
}

static void put_vararg(struct printer *printer, julia_value vararg) {
    julia_value parts[] = {julia_field(vararg, julia.at.vararg_type),
                           julia_field(vararg, julia.at.vararg_count)};
    put(printer, "Vararg");
    if (parts[0])
        put_list(printer, (struct julia_list){parts, parts[1] ? 2 : 1});
}

static void put_symbol(struct printer *printer, julia_value symbol) {
    const char *word = julia_symbol_text(symbol);
    if (julia_word_is_plain(word, false) && !julia_word_is_among(word, keywords)) {
        put(printer, ":");
        put(printer, word);
    } else {
        put_quoted(printer, "Symbol(\"", word);
        put(printer, ")");
    }
}

// A value without fields.
static void put_primitive(struct printer *printer, julia_value type, const char *data) {
    size_t size = julia_type_layout(type)->size;
    if (type == julia.types.int64) {
        put_number(printer, *(const int64_t *)data);
    } else if (type == julia.types.boolean) {
        put(printer, *data ? "true" : "false");
    } else if (is_function(type)) {
        put_function(printer, type);
    } else if (julia_type_is_core(type, "Nothing")) {
        put(printer, "nothing");
    } else if (julia_type_is_core(type, "AddrSpace") && !*data) {
        put(printer, "Core.CPU");
    } else if (!size) {
        put_value(printer, type);
        put(printer, ".instance");
    } else {
        put(printer, "Core.bitcast(");
        put_value(printer, type);
        put(printer, ", ");
        put_bytes(printer, data, size);
        put(printer, ")");
    }
}

static void put_tuple(struct printer *printer, julia_value tuple) {
    struct julia_list types = julia_type_parameters(julia_type_of(tuple));
    const char *start, *end = (const char *)tuple;
    put(printer, "(");
    for (size_t index = 0; index < types.count && !printer->failure; index++) {
        put(printer, index ? ", " : "");
        if (!julia_tuple_next(types.items[index], &start, &end))
            printer->failure = "a type in its signature has a struct as a parameter";
        else if (types.items[index] == julia.types.symbol)
            put_symbol(printer, *(const julia_value *)start);
        else
            put_primitive(printer, types.items[index], start);
    }
    put(printer, types.count == 1 ? ",)" : ")");
}

static void put_parameter(struct printer *printer, julia_value value) {
    julia_value type = julia_type_of(value);
    const char *start, *end = (const char *)value;
    if (type == julia.types.symbol)
        put_symbol(printer, value);
    else if (type == julia.types.module)
        put_module(printer, value);
    else if (julia_type_name(type) == julia.names.tuple)
        put_tuple(printer, value);
    else if (julia_tuple_next(type, &start, &end))
        put_primitive(printer, type, start);
    else
        printer->failure = "a type in its signature has a struct as a parameter";
}

static void put_value(struct printer *printer, julia_value value) {
    if (printer->depth == MAX_DEPTH)
        printer->failure = "its signature nests too deeply";
    if (printer->failure)
        return;
    printer->depth++;
    if (value == julia.types.bottom)
        put(printer, "Union{}");
    else if (julia_is(value, julia.types.data_type))
        put_data_type(printer, value);
    else if (julia_is(value, julia.types.union_type))
        put_union(printer, value);
    else if (julia_is(value, julia.types.union_all))
        put_union_all(printer, value);
    else if (julia_is(value, julia.types.variable))
        put_variable(printer, value);
    else if (julia_is(value, julia.types.vararg))
        put_vararg(printer, value);
    else
        put_parameter(printer, value);
    printer->depth--;
}

const char *julia_print_statement(char statement[JULIA_STATEMENT_SIZE], julia_value signature) {
    struct printer printer = {.letters = statement};
    put(&printer, "precompile(");
    put_value(&printer, signature);
    put(&printer, ")");
    statement[printer.length] = '\0';
    return printer.failure;
}
