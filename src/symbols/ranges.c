#include "symbols/ranges.h"

enum {
    DIGIT_BITS = 11,
    DIGIT_COUNT = 1 << DIGIT_BITS,
    FEW_RANGES = 2048, // below this, qsort is the faster
};

// Until the links are made, `overlapping` holds the order of arrival.
static int compare_ranges(const void *left, const void *right) {
    const struct range *first = left, *second = right;
    if (first->start != second->start)
        return first->start < second->start ? -1 : 1;
    return first->overlapping < second->overlapping ? -1 : 1;
}

static const struct range *first_reaching(const struct range *range, uint64_t address) {
    while (range && range->end <= address)
        range = range->overlapping ? range - range->overlapping : NULL;
    return range;
}

static void sort_by_comparison(range_table *table) {
    for (size_t index = 0; index < table->count; index++)
        table->items[index].overlapping = index;
    qsort(table->items, table->count, sizeof *table->items, compare_ranges);
}

static void sort_by_digit(const struct range *ranges, struct range *sorted, size_t count,
                          unsigned shift) {
    size_t places[DIGIT_COUNT + 1] = {0};
    for (size_t index = 0; index < count; index++)
        places[(ranges[index].start >> shift) % DIGIT_COUNT + 1]++;
    for (size_t digit = 1; digit < DIGIT_COUNT; digit++)
        places[digit] += places[digit - 1];
    for (size_t index = 0; index < count; index++)
        sorted[places[(ranges[index].start >> shift) % DIGIT_COUNT]++] = ranges[index];
}

// The user waits for this: LLVM, the kernel and Julia's system image each have 100,000 symbols.
static void sort_by_digits(range_table *table) {
    uint64_t differing = 0;
    ARRAY_EACH (range, *table)
        differing |= range->start ^ table->items[0].start;
    struct range *spare = allocate_resized(NULL, table->count, sizeof *spare);
    for (unsigned shift = 0; differing; shift += DIGIT_BITS, differing >>= DIGIT_BITS) {
        struct range *sorted = spare;
        sort_by_digit(table->items, sorted, table->count, shift);
        spare = table->items;
        table->items = sorted;
    }
    table->capacity = table->count;
    free(spare);
}

void ranges_sort(range_table *table) {
    if (!table->count)
        return;
    if (table->count < FEW_RANGES)
        sort_by_comparison(table);
    else
        sort_by_digits(table);
    table->items[0].overlapping = 0;
    for (struct range *range = table->items + 1; range < table->items + table->count; range++) {
        const struct range *earlier = first_reaching(range - 1, range->start);
        range->overlapping = earlier ? (size_t)(range - earlier) : 0;
    }
}

const struct range *ranges_before(const range_table *table, uint64_t address) {
    size_t after = ARRAY_FIRST_ABOVE(*table, start, address);
    return after ? &table->items[after - 1] : NULL;
}

const struct range *ranges_find(const range_table *table, uint64_t address) {
    return first_reaching(ranges_before(table, address), address);
}

const struct range *ranges_find_next(const struct range *range, uint64_t address) {
    return range->overlapping ? first_reaching(range - range->overlapping, address) : NULL;
}
