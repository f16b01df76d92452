// Gives each distinct string a small number, counting from 1; the empty string is 0. A zeroed
// interner is empty.
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "base/map.h"

struct interner {
    struct arena arena;
    struct map by_hash;
    ARRAY(const char *) texts; // of number 1 and up
};

uint32_t interner_add(struct interner *interner, const char *text);
uint32_t interner_add_bytes(struct interner *interner, const char *text, size_t length);

// Zero if it was never added.
uint32_t interner_find(const struct interner *interner, const char *text);
void interner_clear(struct interner *interner);

// The text stays valid until the interner is cleared.
static inline const char *interner_text(const struct interner *interner, uint32_t number) {
    return number ? interner->texts.items[number - 1] : "";
}
