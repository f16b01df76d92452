#include "agent/julia/dynamic_sites.h"

#include <string.h>

static const struct dynamic_function {
    const char *name, *detail;
    size_t callee; // which of the statement's operands is called
} dynamic_functions[] = {
    {"ijl_apply_generic", "call", 0},
    {"ijl_invoke", "invoke", 1},
    {"jl_f__apply_iterate", "splat", 2},
    {"jl_f_invokelatest", "invokelatest", 1},
    {"jl_f__call_latest", "invokelatest", 1},
    {"jl_f_invoke_in_world", "invoke_in_world", 2},
    {"jl_f__call_in_world", "invoke_in_world", 2},
    {"jl_f__call_in_world_total", "invoke_in_world", 2},
    {"jl_f_invoke", "invoke", 1},
    {"jl_f_modifyfield", "modify", 3},
    {"jl_f_modifyglobal", "modify", 3},
    {"jl_f_memoryrefmodify", "modify", 2},
    {NULL, NULL, 0},
};

static llvm_use latest_use(const struct emission *emission, const char *name) {
    llvm_value function = llvm.GetNamedFunction(emission->writer.module, name);
    return function ? llvm.GetFirstUse(function) : NULL;
}

struct dynamic_calls dynamic_sites_latest(const struct emission *emission) {
    return (struct dynamic_calls){latest_use(emission, "julia.call"),
                                  latest_use(emission, "julia.call2")};
}

static void report(struct emission *emission, const struct dynamic_function *function,
                   struct julia_list operands, llvm_metadata location) {
    const struct julia_code *code = &emission->code;
    struct code_site site = {.type = SITE_DYNAMIC_CALL, .label = "", .detail = function->detail};
    if (function->callee < operands.count)
        site.label = statements_name(code, operands.items[function->callee], NULL);
    llvm_locate_site(&site, location, emission_signature(emission));
    code_sites_report(&site);
}

void dynamic_sites_report(struct emission *emission, julia_value statement, llvm_metadata location,
                          struct dynamic_calls earlier) {
    struct julia_list operands = statements_operands(statement, "call");
    if (!operands.count)
        operands = statements_operands(statement, "invoke");
    // Without inference every call is dynamic, which says nothing about a trimmed build.
    if (!operands.count || !statements_are_inferred(&emission->code))
        return;
    struct dynamic_calls latest = dynamic_sites_latest(emission);
    llvm_use use = latest.invoke != earlier.invoke ? latest.invoke
                   : latest.call != earlier.call   ? latest.call
                                                   : NULL;
    if (!use)
        return;
    const char *name = llvm.GetValueName(llvm.GetOperand(llvm.GetUser(use), 0));
    const struct dynamic_function *function = dynamic_functions;
    while (function->name && strcmp(function->name, name) != 0)
        function++;
    if (function->name)
        report(emission, function, operands, location);
}
