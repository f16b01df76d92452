// The blocks of memory changes in order, each with the checkpoint that it follows. Private to this
// layer.
#pragma once

#include "query/selection.h"
#include "trace/change_reader.h"

struct change_block {
    const struct trace_block *changes;
    const struct trace_block *checkpoint; // what is held just before it, or NULL
};

struct change_index {
    const struct trace *trace;
    ARRAY(struct change_block) blocks;
    size_t first; // no earlier block mentions a selected class, so a replay may start here
    byte_array payload;
};

struct change_index change_index_make(const struct selection *selection);
void change_index_clear(struct change_index *index);

// The block in which a replay reaches `time`: the last one, if none does. Not before `first`.
size_t change_index_find(const struct change_index *index, uint64_t time);

// The nearest block, at or before `block`, at which a replay can start: it has a checkpoint or is
// `first`, where nothing selected is held.
size_t change_index_start(const struct change_index *index, size_t block);

// The reader is valid until the next block is opened.
bool change_index_open(struct change_index *index, size_t block, struct change_reader *reader,
                       struct error *error);
