// Durations, sizes and counts as people write and read them.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum quantity_unit {
    QUANTITY_COUNT,
    QUANTITY_BYTES,
    QUANTITY_NANOSECONDS,
    // Counts with a fraction, which imported files may have. Tenths are followed by hundredths, and
    // so on.
    QUANTITY_TENTHS,
    QUANTITY_BILLIONTHS = QUANTITY_TENTHS + 8,
};

enum {
    QUANTITY_MOST_DECIMALS = QUANTITY_BILLIONTHS - QUANTITY_TENTHS + 1
};

// A value stands for value / 10^decimals.
static inline unsigned quantity_decimals(enum quantity_unit unit) {
    return unit < QUANTITY_TENTHS ? 0 : unit - QUANTITY_TENTHS + 1;
}

static inline bool quantity_is_count(enum quantity_unit unit) {
    return unit == QUANTITY_COUNT || unit >= QUANTITY_TENTHS;
}

static inline enum quantity_unit quantity_count_unit(unsigned decimals) {
    return decimals ? QUANTITY_TENTHS + decimals - 1 : QUANTITY_COUNT;
}

// The value that stands for one: 10^decimals.
uint64_t quantity_one(enum quantity_unit unit);

// Returned by value, so that `quantity_format(...).text` can be an argument of printf.
struct quantity_text {
    char text[32];
};

// Each parser fails on a sign, on trailing text and on a value beyond 64 bits.

// "1.5s", "200ms", "30us", "5ns", "2m", "2min", "1h". Only zero needs no unit.
bool quantity_parse_duration(const char *text, uint64_t *nanoseconds);

// "4096", "10M", "1.5GiB", "2kb": every multiple is a power of 1024.
bool quantity_parse_bytes(const char *text, uint64_t *bytes);

// A whole number, with an optional "k", "M" or "G" for a power of 1000.
bool quantity_parse_count(const char *text, uint64_t *count);

// Durations and sizes get three digits ("1.50 s", "312 KiB"); counts are exact ("1,234,567").
struct quantity_text quantity_format(uint64_t value, enum quantity_unit unit);

// The exact number alone, for folded stacks and JSON: "1234567", "0.25".
struct quantity_text quantity_format_plain(uint64_t value, enum quantity_unit unit);

// A time since the start, to the millisecond and in a form that parses back: "1.503s".
struct quantity_text quantity_format_moment(uint64_t nanoseconds);

// "12.3%". A share that is neither nothing nor all never reads as "0.0%" or "100.0%".
struct quantity_text quantity_format_share(uint64_t part, uint64_t whole);

// "count", "bytes" or "nanoseconds", as recordings and JSON spell it.
const char *quantity_unit_name(enum quantity_unit unit);

// Sums of numbers from a file stop at the largest value rather than wrap.
static inline uint64_t quantity_add(uint64_t left, uint64_t right) {
    return left + right < left ? UINT64_MAX : left + right;
}
