#include "agent/julia/statements.h"

#include "agent/julia/print_parts.h"

#include <string.h>

static struct { julia_value expression, global, quoted, ssa_value, argument, slot, vector; } types;

static struct {
    int code, value_types, head, operands, global_module, global_name;
    int argument_count, has_varargs;
} at;

bool statements_learn(void) {
    julia_value info = julia_global("jl_code_info_type");
    types.expression = julia_global("jl_expr_type");
    types.global = julia_global("jl_globalref_type");
    types.quoted = julia_global("jl_quotenode_type");
    types.ssa_value = julia_global("jl_ssavalue_type");
    types.argument = julia_global("jl_argument_type");
    types.slot = julia_global("jl_slotnumber_type");
    types.vector = julia_global("jl_array_any_type");
    at.code = julia_field_offset(info, "code");
    at.value_types = julia_field_offset(info, "ssavaluetypes");
    at.head = julia_field_offset(types.expression, "head");
    at.operands = julia_field_offset(types.expression, "args");
    at.global_module = julia_field_offset(types.global, "mod");
    at.global_name = julia_field_offset(types.global, "name");
    at.argument_count = julia_field_offset(julia.types.method, "nargs");
    at.has_varargs = julia_field_offset(julia.types.method, "isva");
    return types.vector && (at.code | at.value_types | at.head | at.operands | at.global_module |
                            at.global_name | at.argument_count | at.has_varargs) != JULIA_NO_FIELD;
}

struct julia_code statements_of(julia_value info, julia_value instance) {
    return (struct julia_code){info, instance, julia_array_items(julia_field(info, at.code))};
}

bool statements_are_inferred(const struct julia_code *code) {
    return julia_is(julia_field(code->info, at.value_types), types.vector);
}

bool statements_is_expression(julia_value statement) {
    return julia_is(statement, types.expression);
}

struct julia_list statements_operands(julia_value statement, const char *head) {
    if (!statements_is_expression(statement))
        return (struct julia_list){0};
    const char *own = julia_symbol_text(julia_field(statement, at.head));
    struct julia_list operands = julia_array_items(julia_field(statement, at.operands));
    if (strcmp(own, "=") == 0 && operands.count == 2)
        return statements_operands(operands.items[1], head);
    return strcmp(own, head) == 0 ? operands : (struct julia_list){0};
}

bool statements_is_variable(julia_value operand) {
    return julia_is(operand, types.ssa_value) || julia_is(operand, types.argument) ||
           julia_is(operand, types.slot);
}

// The item that a variable's number, which counts from one, picks.
static julia_value pick(struct julia_list list, julia_value variable) {
    size_t index = *(const size_t *)variable - 1;
    return index < list.count ? list.items[index] : NULL;
}

julia_value statements_definition(const struct julia_code *code, julia_value operand) {
    return julia_is(operand, types.ssa_value) ? pick(code->statements, operand) : NULL;
}

static struct julia_list argument_types(julia_value instance) {
    const char *method = (const char *)julia_instance_method(instance);
    if (!method)
        return (struct julia_list){0};
    struct julia_list list =
        statements_parameters(julia_field(instance, julia.at.instance_signature));
    size_t fixed =
        (size_t)(*(const int32_t *)(method + at.argument_count) - method[at.has_varargs]);
    list.count = list.count < fixed ? list.count : fixed;
    return list;
}

julia_value statements_type(const struct julia_code *code, julia_value operand) {
    julia_value type = NULL;
    if (julia_is(operand, types.ssa_value))
        type = pick(julia_array_items(julia_field(code->info, at.value_types)), operand);
    else if (julia_is(operand, types.argument))
        type = pick(argument_types(code->instance), operand);
    return type && julia_is_type(type) ? type : NULL;
}

const char *statements_name(const struct julia_code *code, julia_value operand,
                            julia_value *module) {
    if (julia_is(statements_definition(code, operand), types.global))
        operand = statements_definition(code, operand);
    if (julia_is(operand, types.global)) {
        if (module)
            *module = julia_field(operand, at.global_module);
        return julia_symbol_text(julia_field(operand, at.global_name));
    }
    if (julia_is(operand, types.quoted))
        operand = julia_field(operand, 0);
    if (!operand || julia_is(operand, julia.types.data_type))
        return statements_type_name(operand);
    const char *name = statements_type_name(
        statements_is_variable(operand) ? statements_type(code, operand) : julia_type_of(operand));
    return *name == '#' ? name + 1 : "";
}

const char *statements_method_name(julia_value method) {
    return method ? julia_symbol_text(julia_field(method, julia.at.method_name)) : "";
}

struct julia_list statements_parameters(julia_value type) {
    return julia_is(type, julia.types.data_type) ? julia_type_parameters(type)
                                                 : (struct julia_list){0};
}

const char *statements_type_name(julia_value type) {
    return julia_is(type, julia.types.data_type) ? julia_type_word(type) : "";
}
