// Reports Julia's compilations as units, with their phases.
//
// Most requests to compile a method find its code ready, or hand over to a more general signature.
// So a request only waits, and becomes a unit when the first phase begins inside it. A phase
// outside any request, as for a top-level loop, is a unit by itself.
#include "agent/julia/compile_tags.h"
#include "agent/julia/parts.h"
#include "agent/julia/print.h"
#include "agent/julia/tasks.h"
#include "agent/runtime_spans.h"
#include "agent/state.h"

// The hooked functions differ between versions, but none has more arguments than registers.
#define PARAMETERS \
    julia_value first, void *second, void *third, void *fourth, void *fifth, void *sixth
#define ARGUMENTS first, second, third, fourth, fifth, sixth
#define COMPILE_CLONE                                                  \
    "_ZL20_jl_compile_codeinstP19_jl_code_instance_tP15_jl_code_info_" \
    "tmN4llvm3orc17ThreadSafeContextEb.constprop.0.isra.0"
#define FRAME __builtin_frame_address(0)

enum {
    NEEDED_STACK_PAGES = 8
};

typedef void *compiler_function(PARAMETERS);

static compiler_function *compile_method, *infer, *emit, *emit_callees, *optimise;
static void (*trace_statement)(julia_value instance, double time, int is_recompile);
static bool phases_take_code; // their first argument is a CodeInstance

// Julia recovers from a stack overflow, which must not strike in the middle of a record.
__attribute__((noinline)) static void probe_stack(void) {
    const volatile char *frame = FRAME;
    for (ptrdiff_t page = 1; page <= NEEDED_STACK_PAGES; page++)
        (void)frame[-page * SYSTEM_PAGE_SIZE];
}

static void begin_unit(struct julia_compiler_call *call, julia_value instance, bool is_done) {
    struct julia_text name;
    julia_text_clear(&name);
    compilation_begin(instance ? julia_print_instance(&name, instance) : "generated wrapper",
                      call->frame);
    call->has_unit = true;
    call->waiting = NULL;
    if (instance)
        julia_compile_tags_write(instance, is_done);
}

__attribute__((noinline)) static void begin_request(const void *frame, julia_value instance) {
    struct julia_compiler_call *call = julia_tasks_open_call(frame);
    if (call)
        call->waiting = instance;
}

// `name` is NULL for work that had no phase, and is done. `instance` may be NULL.
__attribute__((noinline)) static void begin_work(const void *frame, const char *name,
                                                 julia_value instance) {
    probe_stack();
    struct julia_compiler_call *call = julia_tasks_open_call(frame);
    if (!call)
        return;
    struct julia_compiler_call *caller = julia_tasks_caller(call);
    if (!caller)
        begin_unit(call, instance, !name);
    else if (caller->waiting)
        begin_unit(caller, caller->waiting, !name);
    if (name)
        phase_begin(WIRE_COMPILE, name, agent_stamp());
    call->has_phase = name;
}

static julia_value instance_of(julia_value code) {
    return phases_take_code ? julia_code_instance(code) : NULL;
}

INSIDE_HOOK void *finish(const void *frame, void *result) {
    julia_tasks_close_calls(frame);
    // A tail call would give up the frame before it has been compared.
    __asm__ volatile("");
    return result;
}

HOOK static void *hook_compile_method(PARAMETERS) {
    begin_request(FRAME, first);
    return finish(FRAME, compile_method(ARGUMENTS));
}

HOOK static void *hook_infer(PARAMETERS) {
    begin_work(FRAME, "inference", first);
    return finish(FRAME, infer(ARGUMENTS));
}

HOOK static void *hook_emit(PARAMETERS) {
    begin_work(FRAME, "codegen", instance_of(first));
    return finish(FRAME, emit(ARGUMENTS));
}

HOOK static void *hook_emit_callees(PARAMETERS) {
    begin_work(FRAME, "codegen", NULL);
    return finish(FRAME, emit_callees(ARGUMENTS));
}

HOOK static void *hook_optimise(PARAMETERS) {
    begin_work(FRAME, "LLVM", instance_of(first));
    return finish(FRAME, optimise(ARGUMENTS));
}

// --trace-compile also lists the methods that are left to the interpreter, which have no phase.
HOOK static void hook_trace_statement(julia_value instance, double time, int is_recompile) {
    begin_work(FRAME, NULL, instance);
    julia_tasks_close_calls(FRAME);
    trace_statement(instance, time, is_recompile);
}

static void hook_phases(void) {
    const char *codegen = "the codegen phase of compilations";
    const char *llvm = "the LLVM phase of compilations";
    julia_hook(JULIA_RUNTIME, "jl_type_infer", hook_infer, &infer, WIRE_COMPILE,
               "the inference phase of compilations");
    phases_take_code = !julia_symbol(JULIA_CODEGEN, "jl_generate_fptr_impl").address;
    if (phases_take_code) {
        julia_hook(JULIA_CODEGEN, "jl_emit_codeinst_to_jit_impl", hook_emit, &emit, WIRE_COMPILE,
                   codegen);
        julia_hook(JULIA_CODEGEN, "_ZL23jl_compile_codeinst_now* jl_compile_codeinst_impl",
                   hook_optimise, &optimise, WIRE_COMPILE, llvm);
        return;
    }
    // In 1.10 one function does both, and what it does not spend on these two is LLVM's.
    julia_hook(JULIA_CODEGEN, "_Z16jl_emit_codeinst*", hook_emit, &emit, WIRE_COMPILE, codegen);
    julia_hook(JULIA_CODEGEN, "_Z20jl_compile_workqueue*", hook_emit_callees, &emit_callees,
               WIRE_COMPILE, codegen);
    julia_hook(JULIA_CODEGEN, "_ZL20_jl_compile_codeinst* " COMPILE_CLONE " jl_generate_fptr_impl",
               hook_optimise, &optimise, WIRE_COMPILE, llvm);
}

static void start(void) {
    if (!julia_tasks_follow_exceptions() ||
        !julia_tasks_follow_switches(WIRE_COMPILE, "compilation") ||
        !julia_hook(JULIA_RUNTIME, "jl_compile_method_internal", hook_compile_method,
                    &compile_method, WIRE_COMPILE, "compilation"))
        return;
    runtime_offers(WIRE_COMPILE);
    julia_compile_tags_start();
    hook_phases();
    julia_hook(JULIA_RUNTIME, "record_precompile_statement", hook_trace_statement, &trace_statement,
               WIRE_COMPILE, "methods that are interpreted rather than compiled");
}

const struct julia_part julia_compile_part = {.sources = WIRE_COMPILE, .start = start};
