// Sorting, and the comparisons that it calls.
#pragma once

#include <stdlib.h>

// Negative, zero or positive, for two numbers of any one type or two pointers into one array, where
// a difference could overflow. It evaluates each twice. Swap them to put the larger first.
#define ORDER_OF(left, right) (((left) > (right)) - ((left) < (right)))

// An empty ARRAY may have no items at all, which qsort does not allow.
#define ARRAY_SORT(array, compare)                                               \
    do {                                                                         \
        if ((array).count)                                                       \
            qsort((array).items, (array).count, sizeof *(array).items, compare); \
    } while (0)
