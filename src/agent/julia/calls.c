#include "agent/julia/calls.h"

#include "agent/julia/parts.h"
#include "agent/state.h"

#include <string.h>

#define COUNTER_ATTRIBUTE "wick-counter"

// Two std::strings: the names of the entry that takes boxed arguments, and of the body.
struct function_names {
    struct {
        const char *letters;
        size_t length, buffer[2];
    } entry, body;
};

static void *(*start_thread)(int16_t number);

void calls_mark_function(struct emission *emission, const void *names) {
    llvm_value function = llvm.GetNamedFunction(
        emission->writer.module, ((const struct function_names *)names)->body.letters);
    julia_value method = julia_instance_method(emission->code.instance);
    if (!function || !method)
        return;
    struct code_site site = {.type = SITE_FUNCTION, .detail = "", .frame_count = 1};
    site.label = emission_signature(emission);
    site.frames[0] =
        (struct site_frame){.function = site.label,
                            .function_length = strlen(site.label),
                            .file = julia_symbol_text(julia_field(method, julia.at.method_file)),
                            .line = (uint32_t)julia_method_line(method)};
    struct julia_text counter;
    llvm.AddTargetDependentFunctionAttr(
        function, COUNTER_ATTRIBUTE,
        julia_print_number(julia_text_clear(&counter), code_sites_report(&site)));
}

void calls_instrument(const struct llvm_writer *writer, llvm_value function) {
    uint32_t counter = 0;
    for (const char *digit = llvm_attribute_text(function, COUNTER_ATTRIBUTE); digit && *digit;)
        counter = counter * 10 + (uint32_t)(*digit++ - '0');
    if (!counter)
        return;
    llvm_value first = llvm_next_instruction(function, NULL);
    while (llvm.IsAAllocaInst(first))
        first = llvm.GetNextInstruction(first);
    llvm.PositionBuilderBefore(writer->builder, first);
    llvm_write_count(writer, counter, 1);
}

// Every thread that may run Julia code passes through here, adopted ones too.
HOOK static void *hook_start_thread(int16_t number) {
    code_sites_attach_thread();
    return start_thread(number);
}

static void start(void) {
    if (!llvm_hooks_start())
        return;
    code_sites_attach_thread();
    julia_hook(JULIA_RUNTIME, "jl_init_threadtls", hook_start_thread, &start_thread, WIRE_CALLS,
               "calls on threads other than the first");
}

const struct julia_part julia_call_part = {.sources = WIRE_CALLS, .start = start};
