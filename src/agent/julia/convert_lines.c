#include "agent/julia/convert_lines.h"

#include "agent/julia/convert_source.h"
#include "agent/julia/line_table.h"

#include <string.h>

#define INLINED_KEYS ((uint64_t)1 << 32) // above those of statements

static int at_specializations;

bool convert_lines_learn(void) {
    at_specializations = julia_field_offset(julia.types.method, "specializations");
    return at_specializations != JULIA_NO_FIELD && line_table_learn();
}

static bool is_convert(const struct line_entry *entry) {
    return strcmp(line_table_function(entry), "convert") == 0;
}

// Each inlining appends a copy of the method's entries, in the order of their lines.
static bool continues_call(const struct julia_code *code, size_t number) {
    const struct line_entry *entry = line_table_entry(code, number),
                            *before = line_table_entry(code, number - 1);
    return before && before->function == entry->function && before->file == entry->file &&
           before->inlined_at == entry->inlined_at && before->line < entry->line;
}

// The outermost entry of convert that a statement was inlined from, and the next one inward.
static size_t find_entry(const struct julia_code *code, size_t statement, size_t *callee) {
    size_t found = 0, inner = 0, number = line_table_place(code, statement);
    for (const struct line_entry *entry; (entry = line_table_entry(code, number));) {
        if (is_convert(entry)) {
            found = number;
            *callee = inner;
        }
        inner = number;
        number = entry->inlined_at;
    }
    return found;
}

bool convert_lines_find(const struct julia_code *code, struct conversion_origin *origin) {
    size_t callee, number = find_entry(code, origin->statement, &callee);
    origin->place = number ? line_table_entry(code, number)->inlined_at
                           : line_table_place(code, origin->statement);
    while (number && continues_call(code, number))
        number--;
    origin->key = INLINED_KEYS + number;
    return number;
}

// A line may have both kinds of call. Inference drops an implicit one that has nothing to do, so
// they can be matched by order only if all were inlined.
static bool is_implicit_on_line(const struct julia_code *code, const struct julia_code *source,
                                const struct conversion_origin *origin) {
    size_t inlined = 0, order = 0, written = 0, explicit_calls = 0;
    const struct line_entry *entry;
    for (size_t number = 1; (entry = line_table_entry(code, number)); number++) {
        if (entry->inlined_at == origin->place && is_convert(entry) &&
            !continues_call(code, number)) {
            inlined++;
            order += INLINED_KEYS + number <= origin->key;
        }
    }
    enum written_call matched = CALL_OF_OTHER;
    for (size_t statement = 0; statement < source->statements.count; statement++) {
        entry = line_table_entry(source, line_table_place(source, statement));
        enum written_call call = entry && entry->line == line_table_entry(code, origin->place)->line
                                     ? convert_source_call(source, statement)
                                     : CALL_OF_OTHER;
        explicit_calls += call == CALL_EXPLICIT;
        if (call != CALL_OF_OTHER && ++written == order)
            matched = call;
    }
    if (origin->form != CONVERSION_INLINED)
        return !explicit_calls || explicit_calls < written;
    return inlined == written ? matched == CALL_IMPLICIT : !explicit_calls;
}

bool convert_lines_is_implicit(const struct julia_code *code,
                               const struct conversion_origin *origin) {
    const struct line_entry *entry = line_table_entry(code, origin->place);
    if (!entry || convert_source_is_plumbing(entry->module, line_table_function(entry)))
        return true;
    julia_value statement = code->statements.items[origin->statement];
    if (origin->form != CONVERSION_INLINED) {
        bool is_invoke = origin->form == CONVERSION_CALLED;
        struct julia_list operands = statements_operands(statement, is_invoke ? "invoke" : "call");
        if (convert_source_callee(code, operands.items[is_invoke]) != CALL_IMPLICIT)
            return false;
    } else if (!entry->inlined_at && !origin->caller) {
        return false;
    }
    struct julia_code source =
        convert_source_of(entry->inlined_at ? line_table_method(entry) : origin->caller);
    return is_implicit_on_line(code, &source, origin);
}

// The inlined specialization is one of the method's, so it has any type on which they all agree.
static julia_value common_parameter(julia_value method, size_t position) {
    julia_value all = method ? julia_field(method, at_specializations) : NULL, common = NULL;
    struct julia_list instances = {&all, all != NULL};
    if (all && !julia_instance_method(all))
        instances = (struct julia_list){julia_vector_items(all), julia_vector_length(all)};
    for (size_t index = 0; index < instances.count; index++) {
        if (!julia_instance_method(instances.items[index]))
            continue;
        struct julia_list types =
            statements_parameters(julia_field(instances.items[index], julia.at.instance_signature));
        if (position >= types.count || (common && common != types.items[position]))
            return NULL;
        common = types.items[position];
    }
    return common;
}

static bool is_machine_number(const char *type) {
    static const char *const names[] = {"Bool",    "Int8",    "Int16",   "Int32",  "Int64",
                                        "Int128",  "UInt8",   "UInt16",  "UInt32", "UInt64",
                                        "UInt128", "Float16", "Float32", "Float64"};
    for (size_t index = 0; index < sizeof names / sizeof *names; index++)
        if (strcmp(type, names[index]) == 0)
            return true;
    return false;
}

// Constructors in these files take one machine number, which their first statement must read.
static julia_value number_read(const struct julia_code *code, const struct line_entry *constructor,
                               julia_value statement) {
    const char *file = julia_symbol_text(constructor->file);
    struct julia_list operands = statements_operands(statement, "call");
    if (strcmp(file, "float.jl") != 0 && strcmp(file, "boot.jl") != 0)
        return NULL;
    for (size_t index = 1; index < operands.count; index++) {
        julia_value type = statements_type(code, operands.items[index]);
        if (is_machine_number(statements_type_name(type)))
            return type;
    }
    return NULL;
}

// Base's methods that go straight to a constructor pass it their own two arguments.
static struct julia_list constructor_invoked(julia_value statement) {
    struct julia_list operands = statements_operands(statement, "invoke");
    julia_value instance = operands.count == 3 ? julia_code_instance(operands.items[0]) : NULL;
    struct julia_list types =
        statements_parameters(instance ? julia_field(instance, julia.at.instance_signature) : NULL);
    bool is_constructor =
        types.count == 2 && strcmp(statements_type_name(types.items[0]), "Type") == 0;
    return is_constructor ? types : (struct julia_list){0};
}

const char *convert_lines_print(struct julia_text *text, const struct julia_code *code,
                                const struct conversion_origin *origin) {
    size_t inner = 0;
    const struct line_entry *entry =
        line_table_entry(code, find_entry(code, origin->statement, &inner));
    const struct line_entry *callee = line_table_entry(code, inner);
    julia_value statement = code->statements.items[origin->statement], to = NULL, from = NULL;
    struct julia_list invoked = constructor_invoked(statement);
    const char *to_name = "?";
    bool is_base = convert_source_is_base(entry->module);
    if (is_base && !callee && invoked.count) {
        to = invoked.items[0];
        from = invoked.items[1];
    } else if (is_base && callee && is_machine_number(line_table_function(callee))) {
        to_name = line_table_function(callee);
        from = number_read(code, callee, statement);
    } else {
        julia_value method = line_table_method(entry);
        to = common_parameter(method, 1);
        from = common_parameter(method, 2);
    }
    julia_print_text(text, "convert(::");
    if (to) {
        julia_print_type(text, to);
    } else {
        julia_print_text(text, "Type{");
        julia_print_text(text, to_name);
        julia_print_text(text, "}");
    }
    julia_print_text(text, from ? ", ::" : ", ::?");
    if (from)
        julia_print_type(text, from);
    return julia_print_text(text, ")");
}
