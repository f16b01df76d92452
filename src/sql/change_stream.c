#include "sql/change_stream.h"

static bool open_next_block(struct sql_scan *scan, struct change_stream *stream) {
    const struct trace *trace = scan->source->trace;
    if (stream->reader.bytes.failed) {
        trace_block_malformed(trace, stream->block, &scan->error);
        return sql_scan_fail(scan);
    }
    while (stream->next_block < trace->blocks.count) {
        stream->block = &trace->blocks.items[stream->next_block++];
        const struct block_header *header = &stream->block->header;
        if (header->table != TABLE_MEMORY || header->last_time < stream->from)
            continue;
        if (!trace_block_payload(trace, stream->block, &stream->payload, &scan->error))
            return sql_scan_fail(scan);
        stream->reader = change_reader_start(trace, stream->block, &stream->payload);
        return true;
    }
    return false;
}

static struct change describe(const struct trace *trace, const struct change_reader *reader,
                              enum change_type type) {
    struct change change = {reader->class, reader->amount, type == CHANGE_IS_ABANDON};
    if (type <= CHANGE_IS_LOSS) {
        const struct trace_class *class = &trace->classes.items[reader->class];
        struct trace_amount one = {1, {(int64_t) class->requested, (int64_t) class->allocated}};
        change.amount = (struct trace_amount){0};
        trace_amount_add(&change.amount, &one, type == CHANGE_IS_GAIN ? 1 : -1);
    }
    return change;
}

bool change_stream_peek(struct sql_scan *scan, struct change_stream *stream) {
    const struct selection *selection = scan->source->selection;
    struct change_reader *reader = &stream->reader;
    while (!stream->has_change) {
        if (scan->failed || reader->time >= selection->to || reader->time > scan->bounds.latest)
            return false;
        enum change_type type = change_reader_next(reader);
        if (type == CHANGE_IS_END && !open_next_block(scan, stream))
            return false;
        if (type < CHANGE_IS_TIME && reader->time >= stream->from &&
            selection_passes_class(selection, reader->class)) {
            stream->change = describe(selection->trace, reader, type);
            stream->has_change = true;
        }
    }
    return true;
}

const struct change *change_stream_take(struct sql_scan *scan, struct change_stream *stream,
                                        uint64_t time) {
    if (!change_stream_peek(scan, stream) || stream->reader.time > time)
        return NULL;
    stream->has_change = false;
    return &stream->change;
}
