#include "base/interner.h"

#define XXH_INLINE_ALL // importers intern every frame of every stack
#include <xxhash.h>

uint32_t interner_add(struct interner *interner, const char *text) {
    return interner_add_bytes(interner, text, strlen(text));
}

// Sets `key` to the text's own, or to a free one. Texts whose hashes collide take the following
// keys.
static inline uint32_t look_up(const struct interner *interner, const char *text, size_t length,
                               uint64_t *key) {
    *key = XXH3_64bits(text, length);
    // A value in the map holds the length too, above the number.
    for (uint64_t known; (known = map_get(&interner->by_hash, *key)); ++*key)
        if (known >> 32 == length &&
            !memcmp(interner_text(interner, (uint32_t)known), text, length))
            return (uint32_t)known;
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
    map_put(&interner->by_hash, key, map_pair((uint32_t)length, (uint32_t)interner->texts.count));
    return (uint32_t)interner->texts.count;
}

void interner_clear(struct interner *interner) {
    arena_clear(&interner->arena);
    map_clear(&interner->by_hash);
    free(interner->texts.items);
    *interner = (struct interner){0};
}
