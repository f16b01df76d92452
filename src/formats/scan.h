// Taking slices of text apart, for the importers of line-based formats. A blank is a space or a
// tab.
#pragma once

#include "base/allocate.h"
#include "formats/input.h"

#include <ctype.h>

static inline bool scan_is_blank(char character) {
    return character == ' ' || character == '\t';
}

static inline const char *scan_end(struct slice text) {
    return text.text + text.length;
}

static inline struct slice scan_from(struct slice text, const char *start) {
    return (struct slice){start, (size_t)(scan_end(text) - start)};
}

static inline struct slice scan_before(struct slice text, const char *end) {
    return (struct slice){text.text, (size_t)(end - text.text)};
}

static inline size_t scan_indent(struct slice text) {
    size_t indent = 0;
    while (indent < text.length && scan_is_blank(text.text[indent]))
        indent++;
    return indent;
}

static inline struct slice scan_trim(struct slice text) {
    while (text.length && scan_is_blank(text.text[text.length - 1]))
        text.length--;
    size_t indent = scan_indent(text);
    return indent ? scan_from(text, text.text + indent) : text;
}

static inline bool scan_starts_with(struct slice text, const char *start) {
    size_t length = strlen(start);
    return text.length >= length && memcmp(text.text, start, length) == 0;
}

static inline bool scan_ends_with(struct slice text, const char *end) {
    size_t length = strlen(end);
    return text.length >= length && memcmp(scan_end(text) - length, end, length) == 0;
}

static inline bool scan_equals(struct slice text, const char *other) {
    return text.length == strlen(other) && scan_starts_with(text, other);
}

// The first place where `part` stands, or NULL.
static inline const char *scan_find(struct slice text, const char *part) {
    return text.length ? memmem(text.text, text.length, part, strlen(part)) : NULL;
}

// The last such place.
static inline const char *scan_find_last(struct slice text, const char *part) {
    for (; text.length; text.length--)
        if (scan_ends_with(text, part))
            return scan_end(text) - strlen(part);
    return NULL;
}

static inline struct slice scan_base_name(struct slice path) {
    const char *slash = scan_find_last(path, "/");
    return slash ? scan_from(path, slash + 1) : path;
}

// With a NUL after it. The caller frees it.
static inline char *scan_copy(struct slice text) {
    return allocate_format("%.*s", (int)text.length, text.length ? text.text : "");
}

// Takes what stands before the first `separator`, or else all, and leaves what follows it.
static inline struct slice scan_take_until(struct slice *rest, const char *separator) {
    const char *found = scan_find(*rest, separator);
    struct slice part = found ? scan_before(*rest, found) : *rest;
    *rest = scan_from(*rest, found ? found + strlen(separator) : scan_end(*rest));
    return part;
}

// Takes a line without its LF or CRLF.
static inline struct slice scan_take_line(struct slice *rest) {
    struct slice line = scan_take_until(rest, "\n");
    line.length -= scan_ends_with(line, "\r");
    return line;
}

// Takes the next word and the blanks before it. The word is empty if there is none.
static inline struct slice scan_take_word(struct slice *rest) {
    const char *start = rest->text + scan_indent(*rest), *end = start;
    while (end < scan_end(*rest) && !scan_is_blank(*end))
        end++;
    *rest = scan_from(*rest, end);
    return (struct slice){start, (size_t)(end - start)};
}

static inline struct slice scan_last_word(struct slice text) {
    text = scan_trim(text);
    const char *start = scan_end(text);
    while (start > text.text && !scan_is_blank(start[-1]))
        start--;
    return scan_from(text, start);
}

static inline bool scan_is_decimal(struct slice text) {
    for (size_t index = 0; index < text.length; index++)
        if (text.text[index] < '0' || text.text[index] > '9')
            return false;
    return text.length > 0;
}

static inline bool scan_is_hexadecimal(struct slice text) {
    for (size_t index = 0; index < text.length; index++)
        if (!isxdigit((unsigned char)text.text[index]))
            return false;
    return text.length > 0;
}

// Fails on anything but digits, and beyond 64 bits.
static inline bool scan_number(struct slice text, uint64_t *number) {
    uint64_t value = 0;
    for (size_t index = 0; index < text.length; index++) {
        unsigned digit = (unsigned)(text.text[index] - '0');
        if (digit > 9 || __builtin_mul_overflow(value, 10, &value) ||
            __builtin_add_overflow(value, digit, &value))
            return false;
    }
    *number = value;
    return text.length > 0;
}
