#include "agent/julia/values.h"

#include "agent/julia/library.h"

struct julia_layouts julia;

static julia_value (*make_symbol)(const char *text);
static int (*field_index)(julia_value type, julia_value name, int throws);
static size_t (*field_offset)(julia_value type, int number); // from 1
static bool lacks_any;

julia_value julia_global(const char *name) {
    const julia_value *variable = julia_symbol(JULIA_LOADER, name).address;
    if (!variable)
        variable = julia_symbol(JULIA_RUNTIME, name).address;
    return variable ? *variable : NULL;
}

int julia_field_offset(julia_value type, const char *field) {
    int index = type ? field_index(type, make_symbol(field), 0) : -1;
    return index < 0 ? JULIA_NO_FIELD : (int)field_offset(type, index + 1);
}

static julia_value global(const char *name) {
    julia_value value = julia_global(name);
    lacks_any |= !value;
    return value;
}

static int offset(julia_value type, const char *field) {
    int found = julia_field_offset(type, field);
    lacks_any |= found == JULIA_NO_FIELD;
    return found;
}

static void learn_types(void) {
    julia.types.data_type = global("jl_datatype_type");
    julia.types.union_type = global("jl_uniontype_type");
    julia.types.union_all = global("jl_unionall_type");
    julia.types.bottom = global("jl_bottom_type");
    julia.types.variable = global("jl_tvar_type");
    julia.types.vararg = global("jl_vararg_type");
    julia.types.symbol = global("jl_symbol_type");
    julia.types.module = global("jl_module_type");
    julia.types.method = global("jl_method_type");
    julia.types.method_instance = global("jl_method_instance_type");
    julia.types.code_instance = global("jl_code_instance_type");
    julia.types.function = global("jl_function_type");
    julia.types.any = global("jl_any_type");
    julia.types.int64 = global("jl_int64_type");
    julia.types.boolean = global("jl_bool_type");
    julia.names.type = global("jl_type_typename");
    julia.names.tuple = global("jl_tuple_typename");
    julia.names.array = global("jl_array_typename");
}

static void learn_offsets(void) {
    julia_value name_type = global("jl_typename_type");
    julia.at.type_name = offset(julia.types.data_type, "name");
    julia.at.type_super = offset(julia.types.data_type, "super");
    julia.at.type_parameters = offset(julia.types.data_type, "parameters");
    julia.at.name_name = offset(name_type, "name");
    julia.at.name_module = offset(name_type, "module");
    julia.at.name_wrapper = offset(name_type, "wrapper");
    julia.at.union_first = offset(julia.types.union_type, "a");
    julia.at.union_second = offset(julia.types.union_type, "b");
    julia.at.all_variable = offset(julia.types.union_all, "var");
    julia.at.all_body = offset(julia.types.union_all, "body");
    julia.at.variable_name = offset(julia.types.variable, "name");
    julia.at.variable_upper = offset(julia.types.variable, "ub");
    julia.at.vararg_type = offset(julia.types.vararg, "T");
    julia.at.vararg_count = offset(julia.types.vararg, "N");
    julia.at.instance_definition = offset(julia.types.method_instance, "def");
    julia.at.instance_signature = offset(julia.types.method_instance, "specTypes");
    julia.at.code_definition = offset(julia.types.code_instance, "def");
    julia.at.method_name = offset(julia.types.method, "name");
    julia.at.method_file = offset(julia.types.method, "file");
    julia.at.method_line = offset(julia.types.method, "line");
    julia.at.method_signature = offset(julia.types.method, "sig");
}

bool julia_values_learn(void) {
    int (*minor_version)(void) = julia_symbol(JULIA_RUNTIME, "ijl_ver_minor").address;
    make_symbol = julia_symbol(JULIA_RUNTIME, "ijl_symbol").address;
    field_index = julia_symbol(JULIA_RUNTIME, "ijl_field_index").address;
    field_offset = julia_symbol(JULIA_RUNTIME, "jl_get_field_offset").address;
    julia.small_types = julia_symbol(JULIA_RUNTIME, "ijl_small_typeof").address;
    if (!minor_version || !make_symbol || !field_index || !field_offset || !julia.small_types)
        return false;
    julia.minor_version = minor_version();
    learn_types();
    learn_offsets();
    return !lacks_any;
}
