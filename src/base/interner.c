#include "base/interner.h"

#include <stdbool.h>
#include <xxhash.h>

uint32_t interner_add(struct interner *interner, const char *text) {
    return interner_add_bytes(interner, text, strlen(text));
}

static bool is_same(const char *known, const char *text, size_t length) {
    return strncmp(known, text, length) == 0 && strlen(known) <= length;
}

// Sets `key` to the text's own, or to a free one. Texts whose hashes collide take the following
// keys.
static inline uint32_t look_up(const struct interner *interner, const char *text, size_t length,
                               uint64_t *key) {
    *key = XXH3_64bits(text, length);
    for (uint32_t known; (known = (uint32_t)map_get(&interner->by_hash, *key)); ++*key)
        if (is_same(interner_text(interner, known), text, length))
            return known;
    return 0;
}

uint32_t interner_find(const struct interner *interner, const char *text) {
    uint64_t key;
    return look_up(interner, text, strlen(text), &key);
}

uint32_t interner_add_bytes(struct interner *interner, const char *text, size_t length) {
    uint64_t key;
    uint32_t known = look_up(interner, text, length, &key);
    if (known || !length)
        return known;
    ARRAY_PUSH(interner->texts, arena_copy(&interner->arena, text, length));
    map_put(&interner->by_hash, key, interner->texts.count);
    return (uint32_t)interner->texts.count;
}

void interner_clear(struct interner *interner) {
    arena_clear(&interner->arena);
    map_clear(&interner->by_hash);
    free(interner->texts.items);
    *interner = (struct interner){0};
}
