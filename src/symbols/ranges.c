#include "symbols/ranges.h"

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

void ranges_sort(range_table *table) {
    if (!table->count)
        return;
    for (size_t index = 0; index < table->count; index++)
        table->items[index].overlapping = index;
    qsort(table->items, table->count, sizeof *table->items, compare_ranges);
    table->items[0].overlapping = 0;
    for (struct range *range = table->items + 1; range < table->items + table->count; range++) {
        const struct range *earlier = first_reaching(range - 1, range->start);
        range->overlapping = earlier ? (size_t)(range - earlier) : 0;
    }
}

const struct range *ranges_before(const range_table *table, uint64_t address) {
    size_t low = 0, high = table->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (table->items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &table->items[low - 1] : NULL;
}

const struct range *ranges_find(const range_table *table, uint64_t address) {
    return first_reaching(ranges_before(table, address), address);
}

const struct range *ranges_find_next(const struct range *range, uint64_t address) {
    return range->overlapping ? first_reaching(range - range->overlapping, address) : NULL;
}
