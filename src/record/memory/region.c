#include "record/memory/region.h"

struct region *region_create(uint32_t category) {
    struct region *region = allocate_zeroed(1, sizeof *region);
    region->category = category;
    return region;
}

void region_destroy(struct region *region, struct ledger *ledger) {
    // Gathered by class, so that a million blocks end in a few changes.
    MAP_EACH (entry, region->blocks) {
        struct charge *block = (struct charge *)entry->value;
        charges_take_over(&region->allocations, block->class, &block->amount);
        free(block);
    }
    if (ledger) {
        charges_release(&region->allocations, ledger, 0);
        charges_release(&region->backing, ledger, 0);
    }
    charges_clear(&region->allocations);
    charges_clear(&region->backing);
    map_clear(&region->blocks);
    free(region->marks.items);
    free(region);
}

void region_mark(struct region *region, uint64_t mark) {
    size_t position = charges_seal(&region->allocations);
    struct region_marks *newest =
        region->marks.count ? &region->marks.items[region->marks.count - 1] : NULL;
    if (newest && newest->position == position)
        newest->last = mark;
    else
        ARRAY_PUSH(region->marks, {mark, mark, position});
}

bool region_rewind(struct region *region, struct ledger *ledger, uint64_t mark) {
    size_t count = region->marks.count;
    while (count && region->marks.items[count - 1].first > mark)
        count--;
    if (!count || region->marks.items[count - 1].last < mark)
        return false;
    region->marks.count = count;
    charges_release(&region->allocations, ledger, region->marks.items[count - 1].position);
    return true;
}

void region_add_block(struct region *region, struct ledger *ledger, uint64_t address,
                      struct charge block) {
    struct charge *kept = allocate_resized(NULL, 1, sizeof *kept);
    *kept = block;
    map_put(&region->blocks, address, (uint64_t)kept);
    ledger_add_to_sum(ledger, block.class, &block.amount);
}

bool region_free_block(struct region *region, struct ledger *ledger, uint64_t address) {
    struct charge *block = (struct charge *)map_remove(&region->blocks, address);
    if (!block)
        return false;
    struct trace_amount loss = {0};
    trace_amount_add(&loss, &block->amount, -1);
    ledger_change(ledger, block->class, &loss);
    free(block);
    return true;
}
