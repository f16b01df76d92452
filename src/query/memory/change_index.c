#include "query/memory/change_index.h"

static uint32_t lowest_selected_class(const struct selection *selection) {
    uint32_t class = 1;
    while (class < selection->trace->classes.count && !selection_passes_class(selection, class))
        class ++;
    return class;
}

struct change_index change_index_make(const struct selection *selection) {
    const struct trace *trace = selection->trace;
    struct change_index index = {.trace = trace};
    uint32_t lowest = lowest_selected_class(selection);
    const struct trace_block *checkpoint = NULL;
    for (size_t number = 0; number < trace->blocks.count; number++) {
        const struct trace_block *block = &trace->blocks.items[number];
        if (block->header.table == TABLE_CHECKPOINT)
            checkpoint = block;
        if (block->header.table != TABLE_MEMORY)
            continue;
        // Every class that an earlier block mentions is below this one's `first_class`.
        if (block->header.first_class <= lowest)
            index.first = index.blocks.count;
        ARRAY_PUSH(index.blocks, {block, checkpoint});
        checkpoint = NULL;
    }
    return index;
}

void change_index_clear(struct change_index *index) {
    free(index->blocks.items);
    free(index->payload.items);
    *index = (struct change_index){0};
}

size_t change_index_find(const struct change_index *index, uint64_t time) {
    size_t block = index->first;
    while (block + 1 < index->blocks.count &&
           index->blocks.items[block].changes->header.last_time < time)
        block++;
    return block;
}

size_t change_index_start(const struct change_index *index, size_t block) {
    while (block > index->first && !index->blocks.items[block].checkpoint)
        block--;
    return block;
}

bool change_index_open(struct change_index *index, size_t block, struct change_reader *reader,
                       struct error *error) {
    const struct trace_block *changes = index->blocks.items[block].changes;
    if (!trace_block_payload(index->trace, changes, &index->payload, error))
        return false;
    *reader = change_reader_start(index->trace, changes, &index->payload);
    return true;
}
