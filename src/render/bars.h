// Bars of block characters, in eighths of a cell. Lengths are rounded up, so that only nothing
// looks like nothing. Each function returns text that the caller frees, without spaces at its end.
#pragma once

#include <stddef.h>
#include <stdint.h>

// One bar, which is `width` columns long for `most`.
char *bars_across(uint64_t value, uint64_t most, size_t width);

// One line of upright bars that are `height` lines tall for `most`. Line 0 is the lowest.
char *bars_upright(const uint64_t *values, size_t count, uint64_t most, size_t line, size_t height);
