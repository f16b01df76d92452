// What the agent needs of text beyond the functions of strings.c.
#pragma once

#include <stddef.h>

// What follows `start` in the text, or NULL if it does not start so.
static inline const char *text_after(const char *text, const char *start) {
    while (*start && *text == *start) {
        text++;
        start++;
    }
    return *start ? NULL : text;
}

// The decimal number that the text starts with, or zero.
static inline unsigned text_number(const char *text) {
    unsigned number = 0;
    for (; *text >= '0' && *text <= '9'; text++)
        number = number * 10 + (unsigned)(*text - '0');
    return number;
}
