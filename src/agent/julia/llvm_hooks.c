#include "agent/julia/llvm_hooks.h"

#include "agent/channel.h"
#include "agent/julia/calls.h"
#include "agent/julia/convert.h"
#include "agent/julia/convert_bytes.h"
#include "agent/julia/dynamic_sites.h"
#include "agent/julia/library.h"
#include "agent/state.h"

#include <string.h>

#define FEATURE "call counts, conversions and dynamic call sites"

// The results of all three are returned through their first argument. Only 1.12 has a seventh.
static void *(*emit_code)(void *names, llvm_module *module, julia_value instance, julia_value info,
                          void *fifth, void *sixth, void *seventh);
static void *(*emit_expression)(void *result, llvm_builder context, julia_value expression,
                                size_t index);
static void *(*compile_module)(void *result, void *compiler, llvm_module module);

static struct symbol emit_code_instance;
static bool is_on;
static _Thread_local struct emission *current;

const char *emission_signature(struct emission *emission) {
    return emission->signature.length
               ? emission->signature.letters
               : julia_print_instance(&emission->signature, emission->code.instance);
}

// Julia catches its own errors inside, so this always returns.
HOOK static void *hook_emit_code(void *names, llvm_module *module, julia_value instance,
                                 julia_value info, void *fifth, void *sixth, void *seventh) {
    // Its other callers, such as code_llvm, make code that is shown or saved rather than run.
    size_t caller = (size_t)__builtin_return_address(0) - (size_t)emit_code_instance.address;
    bool is_followed = is_on && caller < emit_code_instance.size && agent_is_recording() &&
                       memcmp(llvm.GetTarget(*module), "x86_64", strlen("x86_64")) == 0;
    struct emission emission, *outer = current;
    if (is_followed) {
        emission.code = statements_of(info, instance);
        emission.writer.module = *module;
        emission.function = NULL;
        emission.last_conversion = 0;
        julia_text_clear(&emission.signature);
    }
    current = is_followed ? &emission : NULL;
    void *result = emit_code(names, module, instance, info, fifth, sixth, seventh);
    current = outer;
    if (!is_followed || !*module)
        return result;
    if (emission.last_conversion)
        convert_finish_emission(&emission);
    if (agent_settings.flags & WIRE_CALLS)
        calls_mark_function(&emission, names);
    return result;
}

// The generator's context starts with its IRBuilder.
HOOK __attribute__((noinline)) static void *emit_statement(void *result, llvm_builder builder,
                                                           julia_value statement, size_t index) {
    struct emission *emission = current;
    if (!emission->function) {
        emission->writer = llvm_writer_make(emission->writer.module, builder);
        emission->function = llvm.GetBasicBlockParent(llvm.GetInsertBlock(builder));
    }
    llvm_metadata location = llvm.GetCurrentDebugLocation2(builder);
    struct dynamic_calls earlier = dynamic_sites_latest(emission);
    bool is_marked = convert_mark_statement(emission, index, location);
    result = emit_expression(result, builder, statement, index);
    if (is_marked)
        llvm.SetCurrentDebugLocation2(builder, location);
    dynamic_sites_report(emission, statement, location, earlier);
    return result;
}

// It is also called for operands, and for the statements of opaque closures.
HOOK static void *hook_emit_expression(void *result, llvm_builder builder, julia_value expression,
                                       size_t index) {
    const struct emission *emission = current;
    if (emission && index < emission->code.statements.count &&
        emission->code.statements.items[index] == expression &&
        statements_is_expression(expression))
        return emit_statement(result, builder, expression, index);
    return emit_expression(result, builder, expression, index);
}

static void instrument(llvm_module module) {
    struct llvm_writer writer = llvm_writer_make(module, NULL);
    writer.builder = llvm.CreateBuilderInContext(writer.context);
    for (llvm_value function = llvm.GetFirstFunction(module); function;
         function = llvm.GetNextFunction(function)) {
        if (!llvm.GetFirstBasicBlock(function))
            continue;
        calls_instrument(&writer, function);
        convert_instrument(&writer, function);
    }
    llvm.DisposeBuilder(writer.builder);
}

HOOK static void *hook_compile_module(void *result, void *compiler, llvm_module module) {
    if (is_on)
        instrument(module);
    convert_bytes_skip_compiler();
    return compile_module(result, compiler, module);
}

static bool place_hooks(unsigned source) {
    const char *missing = llvm_find_functions();
    emit_code_instance = julia_symbol(JULIA_CODEGEN, "_Z16jl_emit_codeinstR*");
    if (!missing && !emit_code_instance.address)
        missing = "jl_emit_codeinst";
    if (!missing && !statements_learn())
        missing = "the fields of CodeInfo";
    if (missing) {
        CHANNEL_NOTE(source, "not recorded in this Julia: " FEATURE " (it lacks ", missing, ")");
        return false;
    }
    return julia_hook(JULIA_CODEGEN,
                      "_ZN12_GLOBAL__N_19CompilerTILm4EEclERN4llvm6ModuleE "
                      "_ZN12_GLOBAL__N_19CompilerTclERN4llvm6ModuleE",
                      hook_compile_module, &compile_module, source, FEATURE) &&
           julia_hook(JULIA_CODEGEN,
                      "_Z12jl_emit_codeRN4llvm3orc16ThreadSafeModuleEP21_jl_method_instance_t"
                      "P15_jl_code_info_tP11_jl_value_tS8_R19jl_codegen_params_t "
                      "_Z12jl_emit_codeRN4llvm3orc16ThreadSafeModuleEP21_jl_method_instance_t"
                      "P15_jl_code_info_tP11_jl_value_tR19jl_codegen_params_t",
                      hook_emit_code, &emit_code, source, FEATURE) &&
           (!(agent_settings.flags & WIRE_DISPATCH) ||
            julia_hook(JULIA_CODEGEN, "_ZL9emit_exprR12jl_codectx_tP11_jl_value_tl",
                       hook_emit_expression, &emit_expression, WIRE_DISPATCH,
                       "conversions and dynamic call sites") ||
            agent_settings.flags & WIRE_CALLS);
}

bool llvm_hooks_start(void) {
    static bool was_tried;
    if (was_tried)
        return is_on;
    was_tried = true;
    unsigned source = agent_settings.flags & WIRE_CALLS ? WIRE_CALLS : WIRE_DISPATCH;
    int (*writes_image)(void) =
        julia_require(JULIA_RUNTIME, "ijl_generating_output", source, FEATURE);
    if (writes_image && writes_image())
        CHANNEL_NOTE(source, FEATURE " are not recorded in a Julia process that writes an image, "
                                     "as one that precompiles a package does");
    else if (writes_image)
        is_on = place_hooks(source);
    return is_on;
}
