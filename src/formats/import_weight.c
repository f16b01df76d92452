// Weights as decimal numbers, which a double would not give back as they came.
#include "formats/importer.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>

enum {
    LARGEST_EXPONENT = 999
};

static bool append_digit(uint64_t *digits, unsigned digit) {
    if (*digits > (UINT64_MAX - digit) / 10)
        return false;
    *digits = *digits * 10 + digit;
    return true;
}

// All that follows the digits: nothing, or such as "e-3".
static bool parse_exponent(const char *next, const char *end, long *exponent) {
    if (next == end)
        return true;
    if (tolower((unsigned char)*next++) != 'e' || next == end)
        return false;
    bool is_negative = *next == '-';
    next += *next == '-' || *next == '+';
    const char *first = next;
    long size = 0;
    for (; next < end && isdigit((unsigned char)*next) && size <= LARGEST_EXPONENT; next++)
        size = size * 10 + (*next - '0');
    *exponent += is_negative ? -size : size;
    return next == end && next > first;
}

bool import_parse_weight(struct slice text, struct import_weight *weight) {
    const char *next = text.text, *end = next + text.length;
    uint64_t digits = 0;
    long exponent = 0;
    bool in_fraction = false, has_digits = false, is_full = false;
    for (; next < end; next++) {
        if (*next == '.' && !in_fraction) {
            in_fraction = true;
            continue;
        }
        if (!isdigit((unsigned char)*next))
            break;
        has_digits = true;
        is_full = is_full || !append_digit(&digits, (unsigned)(*next - '0'));
        if (is_full && !in_fraction)
            return false;
        exponent -= in_fraction && !is_full;
    }
    if (!has_digits || !parse_exponent(next, end, &exponent))
        return false;
    for (; exponent > 0; exponent--)
        if (!append_digit(&digits, 0))
            return false;
    for (; exponent < 0 && digits % 10 == 0; exponent++)
        digits /= 10;
    *weight = (struct import_weight){digits, (unsigned)-exponent};
    return true;
}

bool import_weight_of_double(double value, struct import_weight *weight) {
    if (!(value >= 0 && value < 0x1p64))
        return false;
    if (value == floor(value)) {
        *weight = (struct import_weight){(uint64_t)value, 0};
        return true;
    }
    char text[32];
    snprintf(text, sizeof text, "%.15g", value); // further digits are the double's own
    return import_parse_weight(slice_of(text), weight);
}
