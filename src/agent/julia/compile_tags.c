#include "agent/julia/compile_tags.h"

#include "agent/channel.h"
#include "agent/julia/library.h"
#include "agent/julia/print.h"
#include "agent/julia/print_exact.h"
#include "agent/runtime_spans.h"
#include "agent/state.h"

enum {
    KEPT_WORLDS = 1 << 16
};

static struct {
    int instance_cache, code_next, code_invoke, code_last_world, method_world, method_is_closure;
} at;
static bool knows_recompiles;

// Each new method starts a world, and the code that it invalidates ends with the world before.
// Symbols are never collected, as the method itself may be.
static struct definition {
    _Atomic uint64_t world;
    julia_value name, file;
    int32_t line;
    bool is_shared; // several methods came with this world
} * definitions;

static void (*insert_method)(julia_value table, julia_value method, julia_value signature);

static uint64_t word_at(julia_value value, int offset) {
    return (uint64_t)julia_field(value, offset);
}

__attribute__((noinline)) static void remember_definition(julia_value method) {
    if (!julia_is(method, julia.types.method))
        return;
    uint64_t world = word_at(method, at.method_world);
    struct definition *definition = &definitions[world % KEPT_WORLDS];
    definition->is_shared = definition->world == world;
    definition->name = julia_field(method, julia.at.method_name);
    definition->file = julia_field(method, julia.at.method_file);
    definition->line = julia_method_line(method);
    definition->world = world;
}

HOOK static void hook_insert_method(julia_value table, julia_value method, julia_value signature) {
    insert_method(table, method, signature);
    remember_definition(method);
}

static const char *print_place(struct julia_text *text, julia_value file, int32_t line) {
    julia_print_text(text, julia_symbol_text(file));
    julia_print_text(text, ":");
    return julia_print_number(text, line);
}

static void tag_cause(uint64_t world) {
    const struct definition *definition = definitions ? &definitions[world % KEPT_WORLDS] : NULL;
    if (!world || !definition || definition->world != world || definition->is_shared)
        return;
    struct julia_text text;
    julia_print_text(julia_text_clear(&text), julia_symbol_text(definition->name));
    julia_print_text(&text, " at ");
    compilation_tag("invalidated_by", print_place(&text, definition->file, definition->line));
}

// By Julia's own rule: the instance already has code that was compiled, and not only inferred.
static void tag_recompile(julia_value instance) {
    uint64_t last_world = 0;
    bool was_compiled = false;
    for (julia_value code = julia_field(instance, at.instance_cache); code;
         code = julia_field(code, at.code_next)) {
        if (!word_at(code, at.code_invoke))
            continue;
        was_compiled = true;
        if (word_at(code, at.code_last_world) > last_world)
            last_world = word_at(code, at.code_last_world);
    }
    if (!was_compiled)
        return;
    compilation_tag("recompile", "true");
    tag_cause(last_world + 1);
}

static void tag_method(julia_value method) {
    struct julia_text text;
    compilation_tag("method",
                    print_place(julia_text_clear(&text), julia_field(method, julia.at.method_file),
                                julia_method_line(method)));
}

// An opaque closure cannot be found by its signature.
static void tag_statement(julia_value instance, julia_value method) {
    if (at.method_is_closure != JULIA_NO_FIELD && ((const char *)method)[at.method_is_closure])
        return;
    char statement[JULIA_STATEMENT_SIZE];
    const char *failure =
        julia_print_statement(statement, julia_field(instance, julia.at.instance_signature));
    compilation_tag(failure ? "no_precompile" : "precompile", failure ? failure : statement);
}

void julia_compile_tags_write(julia_value instance, bool has_new_code) {
    julia_value method = julia_instance_method(instance);
    if (!method)
        return;
    tag_method(method);
    if (knows_recompiles && !has_new_code)
        tag_recompile(instance);
    tag_statement(instance, method);
}

void julia_compile_tags_start(void) {
    julia_value code_type = julia.types.code_instance;
    at.instance_cache = julia_field_offset(julia.types.method_instance, "cache");
    at.code_next = julia_field_offset(code_type, "next");
    at.code_invoke = julia_field_offset(code_type, "invoke");
    at.code_last_world = julia_field_offset(code_type, "max_world");
    at.method_world = julia_field_offset(julia.types.method, "primary_world");
    at.method_is_closure = julia_field_offset(julia.types.method, "is_for_opaque_closure");
    knows_recompiles = at.instance_cache != JULIA_NO_FIELD && at.code_next != JULIA_NO_FIELD &&
                       at.code_invoke != JULIA_NO_FIELD && at.code_last_world != JULIA_NO_FIELD &&
                       at.method_world != JULIA_NO_FIELD;
    if (!knows_recompiles) {
        CHANNEL_NOTE(WIRE_COMPILE, "not recorded in this Julia: which compilations are repeats");
        return;
    }
    definitions = system_allocate(KEPT_WORLDS * sizeof *definitions);
    if (definitions)
        julia_hook(JULIA_RUNTIME, "ijl_method_table_insert", hook_insert_method, &insert_method,
                   WIRE_COMPILE, "the causes of invalidations");
}
