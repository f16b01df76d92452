// Decodes the memory changes of one block. Inline, because queries replay millions of them.
#pragma once

#include "trace/reader.h"

enum change_type {
    CHANGE_IS_GAIN,    // of one block with the sizes of its class
    CHANGE_IS_LOSS,    // likewise
    CHANGE_IS_AMOUNT,  // of `amount`, which may be negative
    CHANGE_IS_ABANDON, // of `amount`, negative: not freed, but its process ended
    CHANGE_IS_TIME,    // `time` advanced
    CHANGE_IS_END,     // of the block; `bytes.failed` tells whether it was malformed
};

struct change_reader {
    struct byte_reader bytes;
    uint64_t time;
    uint32_t class;
    struct trace_amount amount;
    uint64_t next_new_class, class_count;
};

// `payload` is from trace_block_payload.
static inline struct change_reader change_reader_start(const struct trace *trace,
                                                       const struct trace_block *block,
                                                       const byte_array *payload) {
    return (struct change_reader){.bytes = {payload->items, payload->items + payload->count, false},
                                  .time = block->header.first_time,
                                  .next_new_class = block->header.first_class,
                                  .class_count = trace->classes.count};
}

// Codes of one, two and three bytes alternate at random, so a loop over bytes would spend most of
// a replay on mispredicted branches. This finds the length by arithmetic.
static inline uint64_t change_reader_code(struct byte_reader *bytes) {
    uint32_t word = UINT32_MAX;
    if (bytes->end - bytes->next >= (ptrdiff_t)sizeof word)
        memcpy(&word, bytes->next, sizeof word);
    uint32_t last_bytes = ~word & 0x80808080;
    if (__builtin_expect(!last_bytes, 0))
        return bytes_read_varint(bytes);
    bytes->next += (unsigned)__builtin_ctz(last_bytes) / 8 + 1;
    word &= last_bytes ^ (last_bytes - 1);
    return (word & 0x7f) | (word >> 1 & 0x7f << 7) | (word >> 2 & 0x7f << 14) |
           (word >> 3 & 0x7f << 21);
}

__attribute__((always_inline)) static inline enum change_type
change_reader_next(struct change_reader *reader) {
    if (reader->bytes.next == reader->bytes.end)
        return CHANGE_IS_END;
    uint64_t code = change_reader_code(&reader->bytes);
    uint64_t class = UINT64_MAX;
    enum change_type type = CHANGE_IS_GAIN;
    if (__builtin_expect(code >= CHANGE_FIRST_CLASS, 1)) {
        class = (code - CHANGE_FIRST_CLASS) / 2;
        type = code & 1 ? CHANGE_IS_LOSS : CHANGE_IS_GAIN;
    } else if (code == CHANGE_NEW_CLASS) {
        class = reader->next_new_class;
    } else if (code == CHANGE_TIME) {
        reader->time += bytes_read_varint(&reader->bytes);
        return reader->bytes.failed ? CHANGE_IS_END : CHANGE_IS_TIME;
    } else if (code == CHANGE_AMOUNT || code == CHANGE_ABANDON) {
        type = code == CHANGE_AMOUNT ? CHANGE_IS_AMOUNT : CHANGE_IS_ABANDON;
        class = bytes_read_varint(&reader->bytes);
        reader->amount.blocks = zigzag_decode(bytes_read_varint(&reader->bytes));
        reader->amount.bytes[MEASURE_REQUESTED] = zigzag_decode(bytes_read_varint(&reader->bytes));
        reader->amount.bytes[MEASURE_ALLOCATED] = zigzag_decode(bytes_read_varint(&reader->bytes));
        reader->amount.bytes[MEASURE_BACKING] = zigzag_decode(bytes_read_varint(&reader->bytes));
    }
    if (class >= reader->class_count || reader->bytes.failed) {
        reader->bytes.failed = true;
        return CHANGE_IS_END;
    }
    if (class >= reader->next_new_class)
        reader->next_new_class = class + 1;
    reader->class = (uint32_t) class;
    return type;
}
