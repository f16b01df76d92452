#include "record/code/kept_function.h"

#include "record/code/jits.h"
#include "record/process.h"
#include "symbols/instruction_walk.h"

bool kept_function_is_available(const struct kept_function *function) {
    return function->is_requested || function->request.code.ranges.count ||
           (function->module && !function->module->is_generated);
}

void kept_function_request(struct kept_function *function, struct naming *naming) {
    if (function->is_requested || !kept_function_is_available(function))
        return;
    function->is_requested = true;
    function->request.module = function->module;
    function->request.address = function->start;
    function->request.sources = function->module ? function->module->sources : NULL;
    naming_request_code(naming, &function->request);
}

static void name_target(struct code_request *request, struct process *process, uint64_t target,
                        uint64_t time) {
    const struct code_range *range = address_space_find(&process->code, target);
    if (!range)
        jits_name_target(process->code.jits, target, time, &request->code);
    else if (range->module)
        ARRAY_PUSH(request->targets, {range->module, target - range->bias, target});
    else if (range->start == target)
        function_code_add_target(
            &request->code, target,
            trace_writer_text(process->recording->writer, range->frame.function));
}

void kept_function_name_targets(struct kept_function *function, struct process *process,
                                uint64_t time) {
    struct code_request *request = &function->request;
    struct map named = {0};
    for (struct instruction_walk walk = {.code = &request->code}; instruction_walk_next(&walk);) {
        if (!walk.reference || map_get(&named, walk.target) ||
            (walk.reference != REFERS_BY_CALL && walk.target - function->start < function->size))
            continue;
        map_put(&named, walk.target, true);
        name_target(request, process, walk.target, time);
    }
    map_clear(&named);
}

void kept_function_destroy(struct kept_function *function) {
    function_code_clear(&function->request.code);
    free(function->request.targets.items);
    free(function->locations.items);
    map_clear(&function->locations_by_address);
    free(function);
}
