#include "agent/julia/convert_source.h"

#include "agent/julia/library.h"

#include <string.h>

enum {
    MAX_MODULE_DEPTH = 16,
    MAX_DISTANCE_FROM_TEST = 8, // in statements
};

static julia_value (*uncompress)(julia_value method, julia_value code_instance, julia_value data);
static julia_value base, core, quoted_type;
static int at_source, at_module;

bool convert_source_learn(void) {
    uncompress = julia_symbol(JULIA_RUNTIME, "ijl_uncompress_ir").address;
    base = julia_global("jl_base_module");
    core = julia_global("jl_core_module");
    quoted_type = julia_global("jl_quotenode_type");
    at_source = julia_field_offset(julia.types.method, "source");
    at_module = julia_field_offset(julia.types.method, "module");
    return uncompress && base && (at_source | at_module) != JULIA_NO_FIELD;
}

bool convert_source_is_base(julia_value module) {
    for (int depth = 0; module && depth < MAX_MODULE_DEPTH; depth++) {
        if (module == base || module == core)
            return true;
        module = julia_module_parent(module);
    }
    return false;
}

bool convert_source_is_plumbing(julia_value module, const char *function) {
    return convert_source_is_base(module) || strcmp(function, "setproperty!") == 0 ||
           strcmp(function, "setindex!") == 0;
}

julia_value convert_source_module(julia_value method) {
    return julia_field(method, at_module);
}

struct julia_code convert_source_of(julia_value method) {
    julia_value source = method ? julia_field(method, at_source) : NULL;
    if (!source || strcmp(statements_type_name(julia_type_of(source)), "Nothing") == 0)
        return (struct julia_code){0};
    return statements_of(uncompress(method, NULL, source), NULL);
}

// Base.convert, written out, is lowered to a call of getproperty.
static bool is_qualified_convert(const struct julia_code *code, julia_value callee) {
    struct julia_list operands = statements_operands(statements_definition(code, callee), "call");
    julia_value name = operands.count == 3 && julia_is(operands.items[2], quoted_type)
                           ? julia_field(operands.items[2], 0)
                           : NULL;
    return julia_is(name, julia.types.symbol) && strcmp(julia_symbol_text(name), "convert") == 0;
}

enum written_call convert_source_callee(const struct julia_code *code, julia_value callee) {
    julia_value module = NULL;
    if (strcmp(statements_name(code, callee, &module), "convert") == 0)
        return convert_source_is_base(module) ? CALL_IMPLICIT : CALL_EXPLICIT;
    return is_qualified_convert(code, callee) ? CALL_EXPLICIT : CALL_OF_OTHER;
}

static bool follows_type_test(const struct julia_code *code, size_t statement) {
    for (size_t back = 1; back <= MAX_DISTANCE_FROM_TEST && back <= statement; back++) {
        struct julia_list operands =
            statements_operands(code->statements.items[statement - back], "call");
        julia_value module = NULL;
        if (operands.count &&
            strcmp(statements_name(code, operands.items[0], &module), "isa") == 0 && module == core)
            return true;
    }
    return false;
}

enum written_call convert_source_call(const struct julia_code *code, size_t statement) {
    if (statement >= code->statements.count)
        return CALL_OF_OTHER;
    struct julia_list operands = statements_operands(code->statements.items[statement], "call");
    enum written_call call =
        operands.count == 3 ? convert_source_callee(code, operands.items[0]) : CALL_OF_OTHER;
    // 1.10 turns a written Base.convert into the same reference, but guards only its own calls.
    bool is_lowered = !code->instance;
    return call == CALL_IMPLICIT && is_lowered && !follows_type_test(code, statement)
               ? CALL_EXPLICIT
               : call;
}
