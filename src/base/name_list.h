// Distinct names joined for a message, as in "cpu, alloc, peak and 9 more". A zeroed list is empty.
#pragma once

#include "base/interner.h"

struct name_list {
    struct interner names;
};

struct name_list_text {
    char text[640];
};

__attribute__((format(printf, 2, 3))) void name_list_add(struct name_list *list, const char *format,
                                                         ...);

// Returns the text, which is "none" for an empty list, and clears the list.
struct name_list_text name_list_finish(struct name_list *list);
