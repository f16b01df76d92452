// From 1.12 on, a CodeInfo's DebugInfo has an edge to that of each inlined MethodInstance, and maps
// statements back to lowered code. Before that there is a line table: see convert_lines.h.
#include "agent/julia/convert_origin.h"

#include "agent/call_stack.h"
#include "agent/julia/convert_lines.h"
#include "agent/julia/convert_source.h"
#include "agent/julia/library.h"

#include <string.h>

// Each counts from one. `line` is a statement of the line table, where there is one.
struct code_location {
    int32_t line, edge, statement;
};

static struct code_location (*read_location)(julia_value locations, size_t statement);
static julia_value debug_info_type;
static struct { int debug_info, definition, table, edges, locations; } at;

bool convert_origin_learn(void) {
    read_location = julia_symbol(JULIA_RUNTIME, "jl_uncompress1_codeloc").address;
    if (!convert_source_learn())
        return false;
    if (!read_location)
        return convert_lines_learn();
    debug_info_type = julia_global("jl_debuginfo_type");
    at.debug_info = julia_field_offset(julia_global("jl_code_info_type"), "debuginfo");
    at.definition = julia_field_offset(debug_info_type, "def");
    at.table = julia_field_offset(debug_info_type, "linetable");
    at.edges = julia_field_offset(debug_info_type, "edges");
    at.locations = julia_field_offset(debug_info_type, "codelocs");
    return (at.debug_info | at.definition | at.table | at.edges | at.locations) != JULIA_NO_FIELD;
}

static bool is_convert(julia_value instance) {
    return strcmp(statements_method_name(julia_instance_method(instance)), "convert") == 0;
}

static bool has_table(julia_value info) {
    return julia_is(julia_field(info, at.table), debug_info_type);
}

// Leaves the innermost method as the caller if no convert was inlined.
static bool find_inlined(julia_value info, int32_t statement, struct conversion_origin *origin) {
    while (statement > 0) {
        struct code_location location =
            read_location(julia_field(info, at.locations), (size_t)statement);
        julia_value method = julia_instance_method(julia_field(info, at.definition));
        origin->caller = method ? method : origin->caller;
        origin->place = (size_t)(has_table(info) ? location.line : statement) - 1;
        // Code that was optimised twice has the first round's edges in its line table.
        if (has_table(info) && has_table(julia_field(info, at.table)) &&
            find_inlined(julia_field(info, at.table), location.line, origin))
            return true;
        julia_value edges = julia_field(info, at.edges);
        if ((size_t)location.edge - 1 >= julia_vector_length(edges))
            return false;
        origin->key = call_stack_mix(origin->key, origin->place << 32 | (uint32_t)location.edge);
        info = julia_vector_items(edges)[location.edge - 1];
        if (is_convert(julia_field(info, at.definition))) {
            origin->instance = julia_field(info, at.definition);
            return true;
        }
        statement = location.statement;
    }
    return false;
}

static bool find_call(const struct julia_code *code, struct conversion_origin *origin) {
    julia_value statement = code->statements.items[origin->statement];
    struct julia_list operands = statements_operands(statement, "invoke");
    origin->key = origin->statement;
    origin->form = operands.count ? CONVERSION_CALLED : CONVERSION_DYNAMIC;
    if (!operands.count)
        return convert_source_call(code, origin->statement) != CALL_OF_OTHER;
    origin->instance = julia_code_instance(operands.items[0]);
    return operands.count == 4 && is_convert(origin->instance);
}

bool convert_origin_find(const struct julia_code *code, size_t statement,
                         struct conversion_origin *origin) {
    *origin = (struct conversion_origin){
        .key = 1, .statement = statement, .caller = julia_instance_method(code->instance)};
    bool is_inlined = read_location ? find_inlined(julia_field(code->info, at.debug_info),
                                                   (int32_t)statement + 1, origin)
                                    : convert_lines_find(code, origin);
    return is_inlined || find_call(code, origin);
}

bool convert_origin_is_implicit(const struct julia_code *code,
                                const struct conversion_origin *origin) {
    if (!read_location)
        return convert_lines_is_implicit(code, origin);
    // Top-level code keeps no source, and seldom declares types.
    if (!origin->caller)
        return convert_source_call(code, origin->statement) == CALL_IMPLICIT;
    if (convert_source_is_plumbing(convert_source_module(origin->caller),
                                   statements_method_name(origin->caller)))
        return true;
    struct julia_code source = convert_source_of(origin->caller);
    return convert_source_call(&source, origin->place) != CALL_EXPLICIT;
}

const char *convert_origin_print(struct julia_text *text, const struct julia_code *code,
                                 const struct conversion_origin *origin) {
    return origin->instance ? julia_print_instance(text, origin->instance)
                            : convert_lines_print(text, code, origin);
}
