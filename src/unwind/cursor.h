// Bounded reading of DWARF's encodings. Past the end, reads give zero and set `failed`.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct cursor {
    const uint8_t *next, *end;
    bool failed;
};

static inline struct cursor cursor_at(const uint8_t *data, size_t size, uint64_t offset) {
    return (struct cursor){data + (offset < size ? offset : size), data + size, offset > size};
}

static inline bool cursor_has_more(const struct cursor *cursor) {
    return !cursor->failed && cursor->next < cursor->end;
}

// Skips `size` bytes and returns a cursor over them.
static inline struct cursor cursor_take(struct cursor *cursor, uint64_t size) {
    if (size > (uint64_t)(cursor->end - cursor->next)) {
        cursor->failed = true;
        size = 0;
    }
    cursor->next += size;
    return (struct cursor){cursor->next - size, cursor->next, cursor->failed};
}

static inline uint64_t cursor_unsigned(struct cursor *cursor, unsigned size) {
    struct cursor bytes = cursor_take(cursor, size);
    uint64_t value = 0;
    while (bytes.end > bytes.next)
        value = value << 8 | *--bytes.end;
    return value;
}

static inline int64_t cursor_signed(struct cursor *cursor, unsigned size) {
    unsigned unused = 64 - 8 * size;
    return (int64_t)(cursor_unsigned(cursor, size) << unused) >> unused;
}

static inline uint64_t cursor_leb128(struct cursor *cursor, bool is_signed) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && cursor->next < cursor->end; shift += 7) {
        uint8_t byte = *cursor->next++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return is_signed && byte & 0x40 && shift < 57 ? value | UINT64_MAX << (shift + 7)
                                                          : value;
    }
    cursor->failed = true;
    return 0;
}

static inline uint64_t cursor_uleb128(struct cursor *cursor) {
    return cursor_leb128(cursor, false);
}

// In two's complement, so that arithmetic on hostile values wraps rather than overflows.
static inline uint64_t cursor_sleb128(struct cursor *cursor) {
    return cursor_leb128(cursor, true);
}
