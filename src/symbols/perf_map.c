// A perf map has a line for each function: its address and size in hexadecimal, and its name.
#include "symbols/jit_file.h"

#include <ctype.h>

static bool read_number(const char **text, uint64_t *number) {
    char *end;
    if (!isxdigit((unsigned char)**text))
        return false;
    *number = strtoull(*text, &end, 16);
    *text = end + strspn(end, " \t");
    return *text > end;
}

// A jitdump of the same code says more, and a map that is written afresh repeats itself.
static bool is_known(const struct jit_code *code, uint64_t start,
                     const struct jit_function *function, size_t length) {
    const struct jit_placement *placement = jit_code_overlap(code, start, function->size);
    if (!placement)
        return false;
    const struct jit_function *known = &code->functions.items[placement->function];
    return !placement->function || known->descriptor != function->descriptor ||
           (placement->start == start && known->size == function->size &&
            strlen(known->name) == length && memcmp(known->name, function->name, length) == 0);
}

static bool read_line(const struct jit_reading *reading, const char *line, const char *end) {
    struct jit_function function = {.descriptor = reading->file->descriptor};
    uint64_t start;
    if (!read_number(&line, &start) || !read_number(&line, &function.size) || line >= end)
        return false;
    function.name = line;
    size_t length = (size_t)(end - line);
    if (!function.size || is_known(reading->code, start, &function, length))
        return true;
    uint64_t time = jit_reading_guess_time(reading, start, function.size);
    return jit_code_place(reading->code, start, function.size,
                          jit_code_add(reading->code, function, length), time);
}

uint64_t perf_map_read(const struct jit_reading *reading) {
    const char *line = reading->bytes, *last = line + reading->size;
    for (const char *end; (end = memchr(line, '\n', (size_t)(last - line))); line = end + 1)
        reading->file->bad_entries += end > line && !read_line(reading, line, end);
    return (uint64_t)(line - reading->bytes);
}
