#include "agent/julia/print_parts.h"

#include <string.h>

enum {
    LONGEST_SPELT_TUPLE = 3
};

// The type of f is called #f, that of the body of a function with keywords ##f#1, and that of a
// closure #f#1 or #1#2.
const char *julia_type_function(julia_value type) {
    if (!julia_is(type, julia.types.data_type) || julia_type_parameters(type).count)
        return NULL;
    const char *word = julia_type_word(type);
    if (word[0] != '#' || !word[1])
        return NULL;
    for (const char *letter = word + 1; word[1] != '#' && *letter; letter++)
        if (*letter == '#')
            return NULL;
    return word + 1;
}

bool julia_type_is_core(julia_value data_type, const char *word) {
    return julia_field(julia_type_name(data_type), julia.at.name_module) ==
               julia_field(julia.names.tuple, julia.at.name_module) &&
           strcmp(julia_type_word(data_type), word) == 0;
}

bool julia_type_is_repetition(julia_value data_type) {
    struct julia_list elements = julia_type_parameters(data_type);
    if (julia_type_name(data_type) != julia.names.tuple || elements.count <= LONGEST_SPELT_TUPLE)
        return false;
    for (size_t index = 1; index < elements.count; index++)
        if (elements.items[index] != elements.items[0])
            return false;
    return true;
}

bool julia_tuple_next(julia_value element, const char **start, const char **end) {
    uintptr_t size = sizeof(julia_value);
    if (element != julia.types.symbol) {
        const struct julia_type_layout *layout =
            julia_is(element, julia.types.data_type) ? julia_type_layout(element) : NULL;
        if (!layout || layout->field_count || layout->size > size ||
            layout->size & (layout->size - 1))
            return false;
        size = layout->size;
    }
    *start = *end + (size ? -(uintptr_t)*end % size : 0);
    *end = *start + size;
    return true;
}

bool julia_word_is_among(const char *word, const char *list) {
    while (*list) {
        const char *letter = word;
        for (; *letter && *letter != ' ' && *letter == *list; letter++)
            list++;
        if (!*letter && (*list == ' ' || !*list))
            return true;
        while (*list && *list++ != ' ')
            continue;
    }
    return false;
}

bool julia_word_is_plain(const char *word, bool allows_unicode) {
    for (const char *letter = word; *letter; letter++) {
        bool starts = ((*letter | ' ') >= 'a' && (*letter | ' ') <= 'z') || *letter == '_' ||
                      (allows_unicode && *letter & 0x80);
        bool continues = (*letter >= '0' && *letter <= '9') || *letter == '!';
        if (!starts && !(continues && letter > word))
            return false;
    }
    return *word && !julia_word_is_among(word, "true false");
}
