#include "base/name_list.h"

#include <stdarg.h>
#include <stdio.h>

enum {
    NAME_SIZE = 48,
    MOST_NAMES = 12,
};

_Static_assert((NAME_SIZE + 2) * MOST_NAMES + 32 <= sizeof(struct name_list_text),
               "the longest list fits");

void name_list_add(struct name_list *list, const char *format, ...) {
    char name[NAME_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name, sizeof name, format, arguments);
    va_end(arguments);
    interner_add(&list->names, name);
}

struct name_list_text name_list_finish(struct name_list *list) {
    struct name_list_text result = {"none"};
    size_t count = list->names.texts.count, used = 0;
    for (uint32_t number = 1; number <= count && number <= MOST_NAMES; number++)
        used += (size_t)snprintf(result.text + used, sizeof result.text - used, "%s%s",
                                 number > 1 ? ", " : "", interner_text(&list->names, number));
    if (count > MOST_NAMES)
        snprintf(result.text + used, sizeof result.text - used, " and %zu more",
                 count - MOST_NAMES);
    interner_clear(&list->names);
    return result;
}
