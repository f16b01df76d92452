#include "query/stacks/callees.h"

#include "base/order.h"

size_t callee_name_length(const char *signature) {
    size_t length = 0;
    for (int depth = 0; signature[length]; length++) {
        char next = signature[length];
        if (next == '(' && length && depth <= 0)
            break;
        depth += (next == '(' || next == '{') - (next == ')' || next == '}');
    }
    return length;
}

static int compare_callees(const struct site *left, const struct site *right) {
    size_t length = callee_name_length(left->label), other = callee_name_length(right->label);
    int order = ORDER_OF(left->line, right->line);
    order = order ? order : strcmp(left->file, right->file);
    order = order ? order : strcmp(left->function, right->function);
    order = order ? order : ORDER_OF(length, other);
    return order ? order : strncmp(left->label, right->label, length);
}

static int compare_signatures(const void *left_index, const void *right_index, void *sites) {
    const struct site *rows = sites;
    const struct site *left = &rows[*(const size_t *)left_index];
    const struct site *right = &rows[*(const size_t *)right_index];
    int order = compare_callees(left, right);
    return order ? order : strcmp(left->label, right->label);
}

// A signature has several rows if its method was redefined, since each has its own target.
static struct callee sum_rows(const struct site *rows, const size_t *indices, size_t count) {
    struct callee callee = {.commonest = &rows[indices[0]]};
    for (size_t at = 0; at < count; at++) {
        const struct site *row = &rows[indices[at]];
        callee.calls = quantity_add(callee.calls, row->count);
        callee.signatures += !at || strcmp(row->label, rows[indices[at - 1]].label) != 0;
        if (row->count > callee.commonest->count)
            callee.commonest = row;
    }
    return callee;
}

struct callee *callees_of(const struct sites *sites) {
    const struct site *rows = sites->rows.items;
    size_t count = sites->rows.count;
    struct callee *callees = allocate_zeroed(count, sizeof *callees);
    size_t *order = allocate_zeroed(count, sizeof *order);
    for (size_t index = 0; index < count; index++)
        order[index] = index;
    qsort_r(order, count, sizeof *order, compare_signatures, sites->rows.items);
    for (size_t first = 0, end = 0; first < count;) {
        while (end < count && compare_callees(&rows[order[first]], &rows[order[end]]) == 0)
            end++;
        struct callee callee = sum_rows(rows, order + first, end - first);
        while (first < end)
            callees[order[first++]] = callee;
    }
    free(order);
    return callees;
}
