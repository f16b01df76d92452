// Gives frames to the lines that Julia interprets: one around each top-level statement, which
// covers its lowering and compilation, and one around each call, which knows the line in a block.
#include "agent/call_stack.h"
#include "agent/channel.h"
#include "agent/julia/code.h"
#include "agent/julia/library.h"
#include "agent/julia/line_table.h"
#include "agent/julia/print.h"
#include "agent/named_frames.h"
#include "agent/state.h"

#include <string.h>

enum {
    MAX_EXPANSIONS = 64,
    MAX_NESTING = 48,
    MAX_VISITS = 1 << 18,
};

struct place {
    const char *file; // a symbol's text, so its address stands for it; NULL if unknown
    int64_t line;
    julia_value method_instance; // NULL at top level
    julia_value statement;       // if it is the place of a whole one
};

// The start of interpreter_state. The number of the statement lies further on.
struct interpreter {
    julia_value source, method_instance;
};

struct code_location {
    int32_t line, edge, statement;
};

static struct {
    int head, debug_info, definition, edges, locations;
    int parts, node_file, node_line;
    size_t statement;
} at;

typedef void *lowering(julia_value statement, uintptr_t module, const char *file, int line);

static lowering *lower_value, *lower_statement;
static void *evaluate, *call;
static julia_value expression_type, line_node_type;
static const char *const *latest_file;
static const int *latest_line;
static struct code_location (*decode_location)(julia_value locations, size_t statement);
static struct place (*find_place)(julia_value source, size_t statement);

// Macros nest places in each other. The innermost that is in the outermost's file is the line that
// the user wrote.
static struct place place_by_debug_info(julia_value source, size_t statement) {
    struct place place = {0};
    julia_value info = julia_field(source, at.debug_info);
    statement++;
    for (int depth = 0; info && depth < MAX_EXPANSIONS; depth++) {
        struct code_location location = decode_location(julia_field(info, at.locations), statement);
        julia_value file = julia_field(info, at.definition), edges = julia_field(info, at.edges);
        if (location.line > 0 && julia_is(file, julia.types.symbol) &&
            (!place.file || place.file == julia_symbol_text(file)))
            place = (struct place){.file = julia_symbol_text(file), .line = location.line};
        if (location.edge <= 0 || (size_t)location.edge > julia_vector_length(edges))
            break;
        info = julia_vector_items(edges)[location.edge - 1];
        statement = (size_t)location.statement;
    }
    return place;
}

static struct place place_by_line_table(julia_value source, size_t statement) {
    struct julia_code code = {.info = source};
    struct place places[MAX_EXPANSIONS];
    size_t count = 0;
    const struct line_entry *entry = line_table_entry(&code, line_table_place(&code, statement));
    for (; entry && count < MAX_EXPANSIONS; entry = line_table_entry(&code, entry->inlined_at))
        places[count++] =
            (struct place){.file = julia_symbol_text(entry->file), .line = entry->line};
    for (size_t index = 0; index < count; index++)
        if (places[index].file == places[count - 1].file)
            return places[index];
    return (struct place){0};
}

// Extends the place's line to the last that the expression has in the same file.
static void reach_last_line(julia_value expression, struct place *place, int depth,
                            size_t *visits) {
    if (julia_is(expression, line_node_type)) {
        int64_t line = *(const int64_t *)((const char *)expression + at.node_line);
        if (julia_symbol_text(julia_field(expression, at.node_file)) == place->file &&
            line > place->line)
            place->line = line;
    } else if (julia_is(expression, expression_type) && depth < MAX_NESTING) {
        struct julia_list parts = julia_array_items(julia_field(expression, at.parts));
        for (size_t index = 0; index < parts.count && ++*visits < MAX_VISITS; index++)
            reach_last_line(parts.items[index], place, depth + 1, visits);
    }
}

__attribute__((noinline)) static void describe(struct named_frame frame, struct place place) {
    struct julia_text text;
    const char *function =
        place.method_instance ? julia_print_instance(julia_text_clear(&text), place.method_instance)
                              : "top-level scope";
    struct place last = place;
    reach_last_line(place.statement, &last, 0, &(size_t){0});
    named_frame_describe(frame, function, place.file, (uint32_t)place.line,
                         place.statement ? (uint32_t)last.line : 0);
}

static const void *frame_at(struct place place) {
    if (!place.file || !agent_is_recording())
        return NULL;
    uint64_t key = call_stack_mix(call_stack_mix(0, (uint64_t)place.file), (uint64_t)place.line);
    struct named_frame frame =
        named_frame_find(call_stack_mix(key, (uint64_t)place.method_instance + !place.statement));
    if (frame.is_new)
        describe(frame, place);
    return frame.code;
}

__attribute__((noinline)) static const void *frame_of_call(const struct interpreter *state) {
    if (!state || !state->source)
        return NULL;
    struct place place =
        find_place(state->source, *(const size_t *)((const char *)state + at.statement));
    place.method_instance = state->method_instance;
    return frame_at(place);
}

HOOK static void *hook_call(uintptr_t arguments, uintptr_t count, const struct interpreter *state) {
    const void *frame = frame_of_call(state);
    if (frame)
        return named_frame_call(arguments, count, (uintptr_t)state, 0, 0, 0, call, frame);
    return ((__typeof__(hook_call) *)call)(arguments, count, state);
}

// A list of statements has no line of its own: Julia sets one before each of them.
__attribute__((noinline)) static const void *frame_of_statement(julia_value statement,
                                                                const char *file, int line) {
    if (!julia_is(statement, expression_type) ||
        strcmp(julia_symbol_text(julia_field(statement, at.head)), "toplevel") == 0)
        return NULL;
    return frame_at((struct place){.file = file, .line = line, .statement = statement});
}

HOOK static void *hook_evaluate(uintptr_t module, julia_value statement, uintptr_t is_fast,
                                uintptr_t is_expanded, const char *const *file, const int *line) {
    // Where the place is in variables of the process, it is not among the arguments.
    const void *frame = latest_file ? frame_of_statement(statement, *latest_file, *latest_line)
                                    : frame_of_statement(statement, *file, *line);
    if (frame)
        return named_frame_call(module, (uintptr_t)statement, is_fast, is_expanded, (uintptr_t)file,
                                (uintptr_t)line, evaluate, frame);
    return ((__typeof__(hook_evaluate) *)evaluate)(module, statement, is_fast, is_expanded, file,
                                                   line);
}

// Most statements are lowered before they are evaluated, and only then still have all their lines.
INSIDE_HOOK void *lower_in_frame(lowering *lower, julia_value statement, uintptr_t module,
                                 const char *file, int line) {
    const void *frame = frame_of_statement(statement, file, line);
    if (frame)
        return named_frame_call((uintptr_t)statement, module, (uintptr_t)file, (uintptr_t)line, 0,
                                0, lower, frame);
    return lower(statement, module, file, line);
}

HOOK static void *hook_lower_value(julia_value statement, uintptr_t module, const char *file,
                                   int line) {
    return lower_in_frame(lower_value, statement, module, file, line);
}

HOOK static void *hook_lower_statement(julia_value statement, uintptr_t module, const char *file,
                                       int line) {
    return lower_in_frame(lower_statement, statement, module, file, line);
}

static bool learn_offset(int *offset, julia_value type, const char *field) {
    *offset = julia_field_offset(type, field);
    return *offset != JULIA_NO_FIELD;
}

static bool learn_line_tables(void) {
    at.statement = 5 * sizeof(void *);
    find_place = place_by_line_table;
    latest_file = julia_symbol(JULIA_RUNTIME, "jl_filename").address;
    latest_line = julia_symbol(JULIA_RUNTIME, "jl_lineno").address;
    return latest_file && latest_line && line_table_learn();
}

static bool learn_debug_info(julia_value source) {
    julia_value info = julia_global("jl_debuginfo_type");
    at.statement = 6 * sizeof(void *);
    find_place = place_by_debug_info;
    decode_location = julia_symbol(JULIA_RUNTIME, "jl_uncompress1_codeloc").address;
    return decode_location && learn_offset(&at.debug_info, source, "debuginfo") &&
           learn_offset(&at.definition, info, "def") && learn_offset(&at.edges, info, "edges") &&
           learn_offset(&at.locations, info, "codelocs");
}

void julia_interpreter_start(void) {
    const char *feature = "the lines of interpreted code";
    julia_value source = julia_global("jl_code_info_type");
    expression_type = julia_global("jl_expr_type");
    line_node_type = julia_global("jl_linenumbernode_type");
    // The interpreter's state and arguments cannot be asked of the runtime.
    bool is_known = (julia.minor_version == 10 && learn_line_tables()) ||
                    (julia.minor_version == 12 && learn_debug_info(source));
    if (!is_known || !learn_offset(&at.head, expression_type, "head") ||
        !learn_offset(&at.parts, expression_type, "args") ||
        !learn_offset(&at.node_file, line_node_type, "file") ||
        !learn_offset(&at.node_line, line_node_type, "line")) {
        CHANNEL_NOTE(0, "not recorded in this Julia: ", feature);
        return;
    }
    julia_hook(JULIA_RUNTIME, "jl_toplevel_eval_flex", hook_evaluate, &evaluate, 0, feature);
    julia_hook(JULIA_RUNTIME, "ijl_expand_with_loc_warn", hook_lower_value, &lower_value, 0,
               feature);
    julia_hook(JULIA_RUNTIME, "ijl_expand_stmt_with_loc", hook_lower_statement, &lower_statement, 0,
               feature);
    julia_hook(JULIA_RUNTIME, "do_call", hook_call, &call, 0, feature);
}
