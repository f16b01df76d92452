#include "query/annotation/stored_functions.h"

#include "base/order.h"
#include "query/kinds.h"
#include "query/stacks/profile.h"
#include "trace/function_code.h"

struct leaf {
    uint64_t address, value;
    uint32_t location;
};

// The innermost locations of a profile, by address.
struct leaves {
    ARRAY(struct leaf) rows;
    uint64_t total;
};

static int by_address(const void *left, const void *right) {
    return ORDER_OF(((const struct leaf *)left)->address, ((const struct leaf *)right)->address);
}

static int by_rank(const void *left_row, const void *right_row) {
    const struct stored_function *left = left_row, *right = right_row;
    if (left->is_counted != right->is_counted)
        return left->is_counted ? -1 : 1;
    if (left->executed != right->executed)
        return ORDER_OF(right->executed, left->executed);
    if (left->cpu_time != right->cpu_time)
        return ORDER_OF(right->cpu_time, left->cpu_time);
    return ORDER_OF(left->number, right->number);
}

static bool find_leaves(struct leaves *leaves, const struct selection *selection, const char *kind,
                        struct error *error) {
    const struct trace *trace = selection->trace;
    if (!kind_is_recorded(trace, kind))
        return true;
    struct profile profile;
    struct query query = {.kind = kind, .frames = FRAMES_CODE};
    bool is_made = profile_make(&profile, selection, &query, error);
    ARRAY_EACH (entry, profile.entries) {
        uint32_t location = trace->stacks.items[entry->stack].location;
        ARRAY_PUSH(leaves->rows,
                   {trace->locations.items[location].address, entry->value, location});
    }
    if (leaves->rows.count)
        qsort(leaves->rows.items, leaves->rows.count, sizeof(struct leaf), by_address);
    leaves->total = profile.total;
    profile_clear(&profile);
    return is_made;
}

static uint64_t weigh(const struct function_code *code, const struct trace *trace,
                      const struct leaves *leaves) {
    uint64_t sum = 0;
    ARRAY_EACH (range, code->ranges) {
        size_t end = ARRAY_FIRST_ABOVE(leaves->rows, address, range->address + range->size - 1);
        for (; end && leaves->rows.items[end - 1].address >= range->address; end--)
            if (function_code_has_location(code, trace, leaves->rows.items[end - 1].location))
                sum = quantity_add(sum, leaves->rows.items[end - 1].value);
    }
    return sum;
}

static bool add_rows(struct stored_functions *functions, const struct trace *trace,
                     const struct leaves *samples, const struct leaves *counts,
                     struct error *error) {
    for (uint32_t number = 0; number < trace->blocks.count; number++) {
        const struct trace_block *block = &trace->blocks.items[number];
        const char *name = function_code_block_name(trace, block);
        struct function_code code = {0};
        if (!name)
            continue;
        if (!function_code_read(trace, block, &code, error))
            return false;
        const char *module = trace_text(trace, trace->modules.items[code.module].path);
        ARRAY_PUSH(functions->rows, {number, name, module, code.is_counted,
                                     code.is_counted ? weigh(&code, trace, counts) : 0,
                                     weigh(&code, trace, samples), code.bytes.count});
        function_code_clear(&code);
    }
    return true;
}

bool stored_functions_make(struct stored_functions *functions, const struct selection *selection,
                           struct error *error) {
    struct leaves samples = {0}, counts = {0};
    *functions = (struct stored_functions){0};
    bool is_made = find_leaves(&samples, selection, KIND_CPU, error) &&
                   find_leaves(&counts, selection, KIND_INSTRUCTIONS, error) &&
                   add_rows(functions, selection->trace, &samples, &counts, error);
    ARRAY_SORT(functions->rows, by_rank);
    functions->cpu_time = samples.total;
    free(samples.rows.items);
    free(counts.rows.items);
    return is_made;
}
