// Growable arrays. A zeroed one is empty. The macros evaluate the array argument more than once,
// and growing moves the items.
#pragma once

#include "base/allocate.h"

#include <stdint.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#define ARRAY(type)      \
    struct {             \
        type *items;     \
        size_t count;    \
        size_t capacity; \
    }

typedef ARRAY(const char *) text_array;

static inline void *array_reserved(void *items, size_t *capacity, size_t needed, size_t size) {
    if (__builtin_expect(items && needed <= *capacity, 1))
        return items;
    *capacity = needed > *capacity * 2 ? needed : *capacity * 2;
    return allocate_resized(items, *capacity, size);
}

static inline void *array_extended(void *items, size_t *count, size_t *capacity, size_t needed,
                                   size_t size) {
    items = array_reserved(items, capacity, needed, size);
    if (needed > *count) {
        memset((char *)items + *count * size, 0, (needed - *count) * size);
        *count = needed;
    }
    return items;
}

#define ARRAY_RESERVE(array, needed) \
    ((array).items =                 \
         array_reserved((array).items, &(array).capacity, (needed), sizeof *(array).items))

// Grows the array to at least `needed` items, the new ones zeroed.
#define ARRAY_EXTEND(array, needed)                                                             \
    ((array).items = array_extended((array).items, &(array).count, &(array).capacity, (needed), \
                                    sizeof *(array).items))

#define ARRAY_PUSH(array, ...)                                \
    do {                                                      \
        __typeof__(*(array).items) pushed_item = __VA_ARGS__; \
        ARRAY_RESERVE(array, (array).count + 1);              \
        (array).items[(array).count++] = pushed_item;         \
    } while (0)

// Declares `item` as a pointer to each item in turn.
#define ARRAY_EACH(item, array)                              \
    for (__typeof__(*(array).items) *(item) = (array).items; \
         (item) && (item) < (array).items + (array).count; (item)++)

static inline size_t array_first_above(const void *items, size_t count, size_t size,
                                       size_t key_offset, uint64_t value) {
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (*(const uint64_t *)((const char *)items + middle * size + key_offset) <= value)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// The index of the first item whose `key` is above `value`, or else the count. The key is a
// uint64_t field by which the array is sorted.
#define ARRAY_FIRST_ABOVE(array, key, value)                               \
    array_first_above((array).items, (array).count, sizeof *(array).items, \
                      offsetof(__typeof__(*(array).items), key), (value))
