#include "trace/sources.h"

#include "base/source_file.h"

const struct trace_source_file *sources_find_hash(const struct trace *trace, trace_string path) {
    for (size_t row = 1; row < trace->source_files.count; row++)
        if (trace->source_files.items[row].path == path)
            return &trace->source_files.items[row];
    return NULL;
}

static char *read_text(const struct trace *trace, const struct trace_block *block) {
    struct error ignored;
    byte_array text = {0};
    if (block->header.size <= SOURCE_MOST_SHOWN_BYTES &&
        trace_block_payload(trace, block, &text, &ignored) && !memchr(text.items, 0, text.count)) {
        ARRAY_PUSH(text, 0);
        return (char *)text.items;
    }
    free(text.items);
    return NULL;
}

char *sources_read_embedded(const struct trace *trace, trace_string path) {
    ARRAY_EACH (block, trace->blocks)
        if (block->header.table == TABLE_SOURCE_TEXT && block->header.path == path)
            return read_text(trace, block);
    return NULL;
}
