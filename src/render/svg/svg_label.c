#include "render/svg/svg_label.h"

#include "base/allocate.h"
#include "base/text.h"
#include "render/svg/svg_short_name.h"

#include <string.h>

enum {
    FEWEST_COLUMNS = 3
};

// East Asian scripts and emoji take two columns. The script has no wcwidth, and must agree.
static int character_columns(uint32_t character) {
    return character >= 0x2e80 || (character >= 0x1100 && character < 0x1160) ? 2 : 1;
}

// The number of bytes that fit.
static int fitting_length(const char *text, int columns) {
    const char *end = text;
    for (const char *next = text; *next && (columns -= character_columns(text_next(&next))) >= 0;)
        end = next;
    return (int)(end - text);
}

static bool fits(const char *text, int columns) {
    return text[fitting_length(text, columns)] == '\0';
}

// A lambda or an operator says little without the name before it.
static bool stands_alone(const char *text) {
    return *text && *text != '{' && !text_starts_with(text, "operator(");
}

// Not so in a Julia signature, an IPv6 address or a query, whose start is what tells most.
static bool ends_namespace(const char *text, const char *separator) {
    return *text == '<' || text + strcspn(text, "([ ") > separator;
}

static char *cut_short_name(const char *rest, int columns) {
    while (!fits(rest, columns)) {
        const char *separator = strstr(rest, "::");
        if (!separator || !ends_namespace(rest, separator) || !stands_alone(separator + 2))
            return allocate_format("%.*s…", fitting_length(rest, columns - 1), rest);
        rest = separator + 2;
    }
    return allocate_copy(rest);
}

char *svg_label(const struct call_node *node, int columns) {
    if (columns < FEWEST_COLUMNS)
        return allocate_copy("");
    char *name = svg_whole_name(node);
    if (fits(name, columns))
        return name;
    char *short_name = svg_short_name(node);
    char *label = cut_short_name(short_name, columns);
    free(short_name);
    free(name);
    return label;
}
