// Byte buffers and the variable-length integers (LEB128) that are written to them.
#pragma once

#include "base/array.h"

#include <stdbool.h>
#include <stdint.h>

enum {
    VARINT_MAX_SIZE = 10
};

typedef ARRAY(uint8_t) byte_array;

static inline void bytes_append(byte_array *bytes, const void *data, size_t size) {
    ARRAY_RESERVE(*bytes, bytes->count + size);
    if (size)
        memcpy(bytes->items + bytes->count, data, size);
    bytes->count += size;
}

static inline void bytes_append_varint(byte_array *bytes, uint64_t value) {
    ARRAY_RESERVE(*bytes, bytes->count + VARINT_MAX_SIZE);
    uint8_t *next = bytes->items + bytes->count;
    for (; value >= 0x80; value >>= 7)
        *next++ = (uint8_t)(value | 0x80);
    *next++ = (uint8_t)value;
    bytes->count = (size_t)(next - bytes->items);
}

// Reading past the end yields zeros and sets `failed`, so one check can follow many reads.
struct byte_reader {
    const uint8_t *next, *end;
    bool failed;
};

static inline uint64_t bytes_read_varint(struct byte_reader *reader) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && reader->next < reader->end; shift += 7) {
        uint8_t byte = *reader->next++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    reader->failed = true;
    return 0;
}

// Reads a length and returns a reader of that many following bytes.
static inline struct byte_reader bytes_read_sized(struct byte_reader *reader) {
    uint64_t size = bytes_read_varint(reader);
    if (size > (uint64_t)(reader->end - reader->next)) {
        reader->failed = true;
        size = 0;
    }
    reader->next += size;
    return (struct byte_reader){reader->next - size, reader->next, reader->failed};
}

// Zigzag coding keeps small negative numbers short.
static inline uint64_t zigzag_encode(int64_t value) {
    return ((uint64_t)value << 1) ^ (uint64_t)(value >> 63);
}

static inline int64_t zigzag_decode(uint64_t value) {
    return (int64_t)((value >> 1) ^ -(value & 1));
}
