#include "query/inventory.h"

#include "base/order.h"
#include "base/quantity.h"
#include "query/kinds.h"

static int compare_parts(const void *left_part, const void *right_part) {
    const struct inventory_part *left = left_part, *right = right_part;
    if (left->bytes != right->bytes)
        return ORDER_OF(right->bytes, left->bytes);
    return strcmp(left->name, right->name);
}

static void measure_parts(struct inventory *inventory) {
    const struct trace *trace = inventory->trace;
    struct interner names = {0};
    for (size_t index = 0; index < trace->blocks.count; index++) {
        const struct trace_block *block = &trace->blocks.items[index];
        const char *name = trace_block_name(trace, block);
        name = *name ? name : "unknown";
        uint32_t number = interner_add(&names, name);
        ARRAY_EXTEND(inventory->parts, number);
        struct inventory_part *part = &inventory->parts.items[number - 1];
        part->name = name;
        part->bytes += sizeof block->header + block->header.stored_size;
        part->rows += block->header.rows;
    }
    interner_clear(&names);
    ARRAY_SORT(inventory->parts, compare_parts);
}

static void list_sources_and_modules(struct inventory *inventory) {
    const struct trace *trace = inventory->trace;
    struct map seen = {0};
    for (size_t row = 1; row < trace->sources.count; row++) {
        const struct trace_source *source = &trace->sources.items[row];
        if (!map_get(&seen, map_pair(source->name, source->method)))
            ARRAY_PUSH(inventory->sources, source);
        map_put(&seen, map_pair(source->name, source->method), true);
    }
    map_clear(&seen);
    for (size_t row = 1; row < trace->modules.count; row++)
        if (trace->modules.items[row].flags)
            ARRAY_PUSH(inventory->poor_modules, &trace->modules.items[row]);
}

static uint64_t count_lost_samples(const struct trace *trace) {
    uint64_t count = 0;
    ARRAY_EACH (gap, trace->gaps)
        if (gap->type == GAP_LOST &&
            strcmp(trace_text(trace, gap->source), kind_source(KIND_CPU)) == 0)
            count = quantity_add(count, gap->count);
    return count;
}

bool inventory_make(struct inventory *inventory, const struct selection *selection,
                    struct error *error) {
    *inventory = (struct inventory){
        .trace = selection->trace,
        .lost_events = caveats_count(selection, NULL, GAP_LOST),
        .lost_samples = count_lost_samples(selection->trace),
        .truncated_stacks = caveats_count(selection, NULL, GAP_TRUNCATED),
        .unmatched_frees = caveats_count(selection, NULL, GAP_UNMATCHED_FREE),
        .missed_frees = caveats_count(selection, NULL, GAP_MISSED_FREE),
        .caveats = caveats_make(selection, NULL),
    };
    inventory->kinds = kinds_list(selection->trace);
    ARRAY_EACH (kind, inventory->kinds)
        if (kind_is_sampled(selection, *kind))
            ARRAY_PUSH(inventory->sampled_kinds, *kind);
    list_sources_and_modules(inventory);
    if (trace_is_imported(selection->trace))
        return true;
    measure_parts(inventory);
    return roots_count(&inventory->roots, selection, error);
}

void inventory_clear(struct inventory *inventory) {
    free(inventory->parts.items);
    free(inventory->kinds.items);
    free(inventory->sampled_kinds.items);
    free(inventory->sources.items);
    free(inventory->poor_modules.items);
    free(inventory->roots.poor_programs.items);
    caveats_clear(&inventory->caveats);
    *inventory = (struct inventory){0};
}
