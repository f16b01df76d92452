#include "query/stacks/frame_roles.h"

#include "base/text.h"

// Each list is of globs, and ends in NULL.

static const char *const runtime_modules[] = {"libjulia.so*", "libjulia-*", "libLLVM*jl*", NULL};

static const char *const programs[] = {"julia", "julia-debug", NULL};

static const char *const system_files[] = {"*/share/julia/base/*", "*/share/julia/stdlib/*",
                                           "*/share/julia/Compiler/*", "*/base/JuliaSyntax/*",
                                           NULL};

// What codegen puts between functions: to unbox arguments, to enter from C, and to bind a ccall.
static const char *const wrappers[] = {"jfptr[_w]*", "jlcapi_*", "jlplt_*", NULL};

// More of them, with names that other programs may have too.
static const char *const thunks[] = {"tojlinvoke*", "j_*", "j[0-9]_*", "jsys[0-9w]_*", NULL};

static const char *const runtime_plumbing[] = {"jl_apply",
                                               "ijl_apply_generic",
                                               "*jl_invoke",
                                               "*jl_invoke_oc",
                                               "jl_gf_invoke*",
                                               "do_apply",
                                               "jl_f__apply_*",
                                               "jl_f__call_*",
                                               "jl_f_invoke*",
                                               "jl_f_opaque_closure_call",
                                               "jl_fptr_args",
                                               "jl_fptr_sparam",
                                               "jl_fptr_interpret_call",
                                               "jl_fptr_wait_for_compiled",
                                               "jl_interpret_*",
                                               "do_call",
                                               "do_invoke",
                                               "eval_body",
                                               "eval_value",
                                               "eval_stmt_value",
                                               "*jl_toplevel_eval*",
                                               "jl_eval_module_expr",
                                               "jl_parse_eval_all",
                                               "true_main",
                                               "jl_repl_entrypoint",
                                               "jl_load_repl",
                                               "maybe_record_alloc_to_profile",
                                               NULL};

// The ways in which Base gets from its start to a script. Each is a file and a function.
static const char *const base_plumbing[][2] = {{"client.jl", "_start"},
                                               {"client.jl", "exec_options"},
                                               {"client.jl", "include"},
                                               {"client.jl", "eval"},
                                               {"Base.jl", "include"},
                                               {"Base.jl", "IncludeInto"},
                                               {"Base.jl", "(::IncludeInto)"},
                                               {"sysimg.jl", "include"},
                                               {"sysimg.jl", "eval"},
                                               {"loading.jl", "_include"},
                                               {"loading.jl", "include_string"},
                                               {"boot.jl", "eval"},
                                               {"boot.jl", "EvalInto"},
                                               {"boot.jl", "(::EvalInto)"},
                                               {"essentials.jl", "invokelatest"},
                                               {"essentials.jl", "#invokelatest#"},
                                               {NULL, NULL}};

bool julia_was_recorded(const struct trace *trace) {
    ARRAY_EACH (module, trace->modules)
        if (text_matches_any(basename(trace_text(trace, module->path)), runtime_modules))
            return true;
    return false;
}

static bool is_base_plumbing(const char *file, const char *function) {
    for (size_t row = 0; base_plumbing[row][0]; row++) {
        size_t length = strlen(base_plumbing[row][1]);
        // A signature may follow, or the number of a function's body.
        if (strcmp(basename(file), base_plumbing[row][0]) == 0 &&
            strncmp(function, base_plumbing[row][1], length) == 0 &&
            strchr("(0123456789", function[length]))
            return true;
    }
    return false;
}

// Of a frame in compiled Julia code that has no source. Julia has made that code up, unless it was
// told to leave out debug data.
static enum julia_role sourceless_role(const struct trace_frame *frame, const char *function) {
    if (frame->type != FRAME_INLINED && text_matches_any(function, thunks))
        return JULIA_PLUMBING;
    return frame->type == FRAME_JIT ? JULIA_NONE : JULIA_SYSTEM;
}

enum julia_role julia_frame_role(const struct trace *trace, const struct trace_frame *frame) {
    uint32_t module = trace->locations.items[frame->location].module;
    const char *path = trace_text(trace, trace->modules.items[module].path);
    const char *function = trace_text(trace, frame->function);
    const char *file = trace_text(trace, frame->file);
    if (*basename(path) == 'l' && text_matches_any(basename(path), runtime_modules))
        return text_matches_any(function, runtime_plumbing) ? JULIA_PLUMBING : JULIA_SYSTEM;
    if (strcmp(function, "main") == 0 && text_matches_any(basename(path), programs))
        return JULIA_LAUNCHER;
    if (strstr(file, ".jl") && text_matches_any(file, system_files))
        return is_base_plumbing(file, function) ? JULIA_PLUMBING : JULIA_SYSTEM;
    if (!*file && *function == 'j' && text_matches_any(function, wrappers))
        return JULIA_PLUMBING;
    if (strcmp(basename(path), "sys.so") == 0 && *file != '/')
        return JULIA_SYSTEM;
    bool is_compiled = strcmp(path, "[jit]") == 0 || strstr(path, "/compiled/v1.");
    if (is_compiled && (!*file || (!frame->line && strcmp(file, "none") == 0)))
        return sourceless_role(frame, function);
    return JULIA_NONE;
}

bool julia_frame_is_top_level(const struct trace *trace, const struct trace_frame *frame) {
    return frame->type == FRAME_JIT &&
           strcmp(trace_text(trace, frame->function), "top-level scope") == 0;
}

bool julia_frame_is_evaluated(const struct trace *trace, const struct trace_frame *frame) {
    return julia_frame_is_top_level(trace, frame) &&
           strcmp(trace_text(trace, frame->file), "none") == 0;
}

// Its location has no module, and its last line for an address.
bool julia_frame_is_statement(const struct trace *trace, const struct trace_frame *frame) {
    const struct trace_location *location = &trace->locations.items[frame->location];
    return !location->module && location->address && julia_frame_is_top_level(trace, frame);
}

static const struct trace_frame *function_of(const struct trace *trace, uint32_t stack) {
    return &trace->frames.items[trace->frames_of[trace->stacks.items[stack].location].first];
}

bool julia_stack_has_stray_line(const struct trace *trace, uint32_t stack) {
    const struct trace_frame *line = function_of(trace, stack), *statement;
    if (!julia_frame_is_top_level(trace, line) || julia_frame_is_statement(trace, line))
        return false;
    do {
        stack = trace->stacks.items[stack].parent;
        statement = function_of(trace, stack);
    } while (stack && (statement->type != FRAME_JIT || !statement->file));
    if (!julia_frame_is_statement(trace, statement) || julia_frame_is_evaluated(trace, statement))
        return false;
    return line->file != statement->file || line->line < statement->line ||
           line->line > trace->locations.items[statement->location].address;
}
