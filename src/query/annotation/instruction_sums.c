#include "query/annotation/instruction_sums.h"

#include "base/map.h"
#include "base/order.h"
#include "query/events.h"
#include "query/kinds.h"

struct summing {
    const struct trace *trace;
    instruction_sums *sums;
    struct map numbers[SUM_OF_ENTRIES + 1]; // of sums, from 1, by location and half of the target
};

static void add(struct summing *summing, const struct trace_event *event,
                enum instruction_sum_type type, uint64_t target) {
    uint32_t location = summing->trace->stacks.items[event->stack].location;
    if (!location)
        return;
    uint64_t key = map_pair(location, (uint32_t)target);
    uint64_t number = map_get(&summing->numbers[type], key);
    if (!number || summing->sums->items[number - 1].target != target) {
        ARRAY_PUSH(*summing->sums,
                   {summing->trace->locations.items[location].address, location, type, target, 0});
        number = summing->sums->count;
        map_put(&summing->numbers[type], key, number);
    }
    struct instruction_sum *sum = &summing->sums->items[number - 1];
    sum->count = quantity_add(sum->count, event->count);
}

static void add_runs(const struct trace_event *event, void *state) {
    add(state, event, SUM_OF_RUNS, 0);
}

static void add_jumps(const struct trace_event *event, void *state) {
    struct summing *summing = state;
    if (strcmp(trace_text(summing->trace, event->label), LABEL_ENTRY) == 0)
        add(summing, event, SUM_OF_ENTRIES, 0);
    else
        add(summing, event, SUM_OF_JUMPS, event->amount);
}

static int compare_addresses(const void *left_sum, const void *right_sum) {
    const struct instruction_sum *left = left_sum, *right = right_sum;
    return ORDER_OF(left->address, right->address);
}

bool instruction_sums_read(instruction_sums *sums, const struct selection *selection,
                           struct error *error) {
    const struct trace *trace = selection->trace;
    struct summing summing = {.trace = trace, .sums = sums};
    bool is_read =
        events_visit(selection, trace_find_kind(trace, KIND_INSTRUCTIONS), add_runs, &summing,
                     error) &&
        events_visit(selection, trace_find_kind(trace, KIND_JUMPS), add_jumps, &summing, error);
    for (size_t type = 0; type < COUNT_OF(summing.numbers); type++)
        map_clear(&summing.numbers[type]);
    ARRAY_SORT(*sums, compare_addresses);
    return is_read;
}
