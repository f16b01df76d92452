#include "base/function_name.h"

#include "base/allocate.h"

#include <fnmatch.h>
#include <string.h>

// The bracket that `closing` closes, or `text` if there is none.
static char *opening_of(char *text, char *closing, char opening) {
    size_t depth = 0;
    for (char *letter = closing; letter > text; letter--) {
        depth += *letter == *closing;
        if (*letter == opening && --depth == 0)
            return letter;
    }
    return text;
}

char *function_bare_name(const char *name) {
    char *bare = allocate_copy(name), *closing = strrchr(bare, ')');
    // Only qualifiers follow a list of parameters.
    char *opening = closing && !strchr(closing, ':') ? opening_of(bare, closing, '(') : bare;
    if (opening > bare)
        *opening = '\0';
    for (char *tag, *end; (tag = strstr(bare, "[abi:")) && (end = strchr(tag, ']'));)
        memmove(tag, end + 1, strlen(end + 1) + 1);
    return bare;
}

// Cuts the last part off a qualified name, with its template arguments, and returns it.
static char *cut_last_part(char *name) {
    size_t length = strlen(name);
    if (length && name[length - 1] == '>')
        *opening_of(name, name + length - 1, '<') = '\0';
    char *colon = strrchr(name, ':');
    if (!colon || colon == name)
        return name;
    colon[-1] = '\0';
    return colon + 1;
}

char *function_class_name(const char *name) {
    char *bare = function_bare_name(name);
    cut_last_part(bare);
    char *class = allocate_copy(cut_last_part(bare));
    free(bare);
    return class;
}

// The plain comparisons are for names such as operator[], which are globs for something else.
bool function_name_matches(const char *glob, const char *name, const char *bare) {
    if (*glob != *name && !strchr("*?[\\", *glob))
        return false;
    return strcmp(glob, name) == 0 || strcmp(glob, bare) == 0 || fnmatch(glob, name, 0) == 0 ||
           fnmatch(glob, bare, 0) == 0;
}
