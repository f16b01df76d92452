#include "base/quantity.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define MILLISECOND UINT64_C(1000000)
#define SECOND UINT64_C(1000000000)
#define KIB UINT64_C(1024)

struct multiple {
    const char *name;
    uint64_t size;
};

// Whole numbers throughout: a double would make "0.3s" one nanosecond short.
static bool parse(const char *text, const struct multiple *multiples, uint64_t *value) {
    __uint128_t digits = 0;
    uint64_t divisor = 1;
    bool has_digits = false;
    for (bool in_fraction = false;; text++) {
        if (*text == '.' && !in_fraction) {
            in_fraction = true;
            continue;
        }
        if (!isdigit((unsigned char)*text))
            break;
        has_digits = true;
        if (divisor < SECOND * 1000) {
            digits = digits * 10 + (unsigned)(*text - '0');
            divisor *= in_fraction ? 10 : 1;
        }
        if (digits / divisor > UINT64_MAX)
            return false;
    }
    text += *text == ' ';
    while (multiples->name && strcasecmp(text, multiples->name) != 0)
        multiples++;
    if (!has_digits || !multiples->name)
        return false;
    __uint128_t scaled =
        digits / divisor * multiples->size + digits % divisor * multiples->size / divisor;
    if (scaled > UINT64_MAX)
        return false;
    *value = (uint64_t)scaled;
    return true;
}

bool quantity_parse_duration(const char *text, uint64_t *nanoseconds) {
    static const struct multiple multiples[] = {{"ns", 1},
                                                {"us", 1000},
                                                {"µs", 1000},
                                                {"ms", MILLISECOND},
                                                {"s", SECOND},
                                                {"m", 60 * SECOND},
                                                {"min", 60 * SECOND},
                                                {"h", 3600 * SECOND},
                                                {0}};
    return parse(strcmp(text, "0") == 0 ? "0s" : text, multiples, nanoseconds);
}

bool quantity_parse_bytes(const char *text, uint64_t *bytes) {
    static const struct multiple multiples[] = {
        {"", 1},           {"B", 1},           {"K", KIB},
        {"KB", KIB},       {"KiB", KIB},       {"M", KIB << 10},
        {"MB", KIB << 10}, {"MiB", KIB << 10}, {"G", KIB << 20},
        {"GB", KIB << 20}, {"GiB", KIB << 20}, {"T", KIB << 30},
        {"TB", KIB << 30}, {"TiB", KIB << 30}, {0}};
    return parse(text, multiples, bytes);
}

bool quantity_parse_count(const char *text, uint64_t *count) {
    static const struct multiple multiples[] = {
        {"", 1}, {"k", 1000}, {"M", 1000000}, {"G", 1000000000}, {0}};
    bool is_bare_fraction = strchr(text, '.') && !isalpha((unsigned char)text[strlen(text) - 1]);
    return !is_bare_fraction && parse(text, multiples, count);
}

static struct quantity_text format_scaled(uint64_t value, const struct multiple *multiple) {
    struct quantity_text result;
    while (multiple[1].name && (double)value / (double)multiple->size >= 999.5)
        multiple++;
    double scaled = (double)value / (double)multiple->size;
    int decimals = multiple->size == 1 || scaled >= 99.95 ? 0 : scaled >= 9.995 ? 1 : 2;
    snprintf(result.text, sizeof result.text, "%.*f %s", decimals, scaled, multiple->name);
    return result;
}

static struct quantity_text format_count(uint64_t count) {
    struct quantity_text result = {0};
    char digits[sizeof result.text];
    int length = snprintf(digits, sizeof digits, "%" PRIu64, count);
    char *next = result.text;
    for (int index = 0; index < length; index++) {
        if (index && (length - index) % 3 == 0)
            *next++ = ',';
        *next++ = digits[index];
    }
    return result;
}

uint64_t quantity_one(enum quantity_unit unit) {
    uint64_t one = 1;
    for (unsigned decimals = quantity_decimals(unit); decimals; decimals--)
        one *= 10;
    return one;
}

static struct quantity_text with_fraction(struct quantity_text whole, uint64_t value,
                                          enum quantity_unit unit) {
    uint64_t fraction = value % quantity_one(unit);
    if (!fraction)
        return whole;
    char *next = strchr(whole.text, '\0');
    *next++ = '.';
    for (uint64_t place = quantity_one(unit) / 10; fraction; place /= 10) {
        *next++ = (char)('0' + fraction / place);
        fraction %= place;
    }
    *next = '\0';
    return whole;
}

struct quantity_text quantity_format_plain(uint64_t value, enum quantity_unit unit) {
    struct quantity_text whole;
    snprintf(whole.text, sizeof whole.text, "%" PRIu64, value / quantity_one(unit));
    return with_fraction(whole, value, unit);
}

struct quantity_text quantity_format(uint64_t value, enum quantity_unit unit) {
    static const struct multiple sizes[] = {
        {"B", 1},           {"KiB", KIB},       {"MiB", KIB << 10}, {"GiB", KIB << 20},
        {"TiB", KIB << 30}, {"PiB", KIB << 40}, {"EiB", KIB << 50}, {0}};
    static const struct multiple durations[] = {
        {"ns", 1}, {"us", 1000}, {"ms", MILLISECOND}, {"s", SECOND}, {0}};
    if (quantity_is_count(unit))
        return with_fraction(format_count(value / quantity_one(unit)), value, unit);
    return format_scaled(value, unit == QUANTITY_BYTES ? sizes : durations);
}

struct quantity_text quantity_format_moment(uint64_t nanoseconds) {
    struct quantity_text result;
    snprintf(result.text, sizeof result.text, "%" PRIu64 ".%03" PRIu64 "s", nanoseconds / SECOND,
             nanoseconds % SECOND / MILLISECOND);
    return result;
}

struct quantity_text quantity_format_share(uint64_t part, uint64_t whole) {
    double percent = whole ? 100.0 * (double)part / (double)whole : 0;
    if (part && whole && percent < 0.05)
        return (struct quantity_text){"<0.1%"};
    if (part < whole && percent >= 99.95)
        return (struct quantity_text){">99.9%"};
    struct quantity_text result;
    snprintf(result.text, sizeof result.text, "%.1f%%", percent);
    return result;
}

const char *quantity_unit_name(enum quantity_unit unit) {
    static const char *const names[] = {[QUANTITY_COUNT] = "count",
                                        [QUANTITY_BYTES] = "bytes",
                                        [QUANTITY_NANOSECONDS] = "nanoseconds"};
    return names[quantity_is_count(unit) ? QUANTITY_COUNT : unit];
}
