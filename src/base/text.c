#include "base/text.h"

#include "base/bytes.h"

#include <fnmatch.h>
#include <locale.h>
#include <wchar.h>

#define REPLACEMENT "\xef\xbf\xbd"
#define ELLIPSIS "…"

uint32_t text_next(const char **text) {
    static const uint32_t smallest[] = {0, 0x80, 0x800, 0x10000};
    const uint8_t *bytes = (const uint8_t *)(*text)++;
    if (bytes[0] < 0x80)
        return bytes[0];
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
        return TEXT_REPLACEMENT;
    unsigned following = bytes[0] >= 0xf0 ? 3 : bytes[0] >= 0xe0 ? 2 : 1;
    uint32_t character = bytes[0] & (0x3fU >> following);
    for (unsigned index = 1; index <= following; index++) {
        if ((bytes[index] & 0xc0) != 0x80)
            return TEXT_REPLACEMENT;
        character = character << 6 | (bytes[index] & 0x3fU);
    }
    bool is_surrogate = character >= 0xd800 && character <= 0xdfff;
    if (character < smallest[following] || character > 0x10ffff || is_surrogate)
        return TEXT_REPLACEMENT;
    *text += following;
    return character;
}

static bool steers_terminal(uint32_t character) {
    bool is_control = character < 0x20 || (character >= 0x7f && character <= 0x9f);
    bool changes_direction = (character >= 0x2028 && character <= 0x202e) ||
                             (character >= 0x2066 && character <= 0x2069);
    return is_control || changes_direction;
}

static char *repair(const char *text, bool for_terminal) {
    byte_array copy = {0};
    ARRAY_RESERVE(copy, strlen(text) + 1);
    while (*text) {
        const char *start = text;
        uint32_t character = text_next(&text);
        if (for_terminal && character >= '\t' && character <= '\r')
            bytes_append(&copy, " ", 1);
        else if (character == TEXT_REPLACEMENT || (for_terminal && steers_terminal(character)))
            bytes_append(&copy, REPLACEMENT, strlen(REPLACEMENT));
        else
            bytes_append(&copy, start, (size_t)(text - start));
    }
    bytes_append(&copy, "", 1);
    return (char *)copy.items;
}

char *text_valid(const char *text) {
    return repair(text, false);
}

char *text_printable(const char *text) {
    return repair(text, true);
}

// wcwidth knows only the characters of the current locale, and wick leaves that as "C".
static size_t character_width(uint32_t character) {
    static _Thread_local locale_t unicode;
    if (character < 0x80)
        return 1;
    if (!unicode)
        unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    locale_t previous = uselocale(unicode);
    int width = wcwidth((wchar_t)character);
    uselocale(previous);
    return width < 0 ? 1 : (size_t)width;
}

size_t text_width(const char *text) {
    size_t width = 0;
    while (*text)
        width += character_width(text_next(&text));
    return width;
}

char *text_cut(const char *text, size_t width) {
    if (text_width(text) <= width)
        return allocate_copy(text);
    const char *end = text;
    size_t used = 0;
    for (const char *next = text; (used += character_width(text_next(&next))) < width;)
        end = next;
    return allocate_format("%.*s%s", (int)(end - text), text, width ? ELLIPSIS : "");
}

bool text_matches_any(const char *text, const char *const *globs) {
    while (*globs && fnmatch(*globs, text, 0) != 0)
        globs++;
    return *globs;
}

bool text_equals_any(const char *text, const char *const *others) {
    while (*others && strcmp(text, *others) != 0)
        others++;
    return *others;
}
