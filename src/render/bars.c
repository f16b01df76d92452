#include "render/bars.h"

#include "base/bytes.h"

enum {
    EIGHTHS = 8
};

// How much of cell `cell` a bar fills, if `most` fills `cells`.
static size_t eighths_in_cell(uint64_t value, uint64_t most, size_t cell, size_t cells) {
    size_t length = most ? (size_t)(((__uint128_t)value * cells * EIGHTHS + most - 1) / most) : 0;
    size_t rest = length > cell * EIGHTHS ? length - cell * EIGHTHS : 0;
    return rest < EIGHTHS ? rest : EIGHTHS;
}

static void append(byte_array *text, const char *glyph) {
    bytes_append(text, glyph, strlen(glyph));
}

static char *finish(byte_array *text) {
    while (text->count && text->items[text->count - 1] == ' ')
        text->count--;
    bytes_append(text, "", 1);
    return (char *)text->items;
}

char *bars_across(uint64_t value, uint64_t most, size_t width) {
    static const char *const glyphs[] = {" ", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
    byte_array text = {0};
    for (size_t cell = 0; cell < width; cell++)
        append(&text, glyphs[eighths_in_cell(value, most, cell, width)]);
    return finish(&text);
}

char *bars_upright(const uint64_t *values, size_t count, uint64_t most, size_t line,
                   size_t height) {
    static const char *const glyphs[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    byte_array text = {0};
    for (size_t index = 0; index < count; index++)
        append(&text, glyphs[eighths_in_cell(values[index], most, line, height)]);
    return finish(&text);
}
