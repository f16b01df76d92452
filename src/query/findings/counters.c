#include "query/findings/counters.h"

#include "base/map.h"
#include "base/order.h"
#include "query/events.h"

struct counter_search {
    const struct trace *trace;
    struct counters *counters;
    struct map numbers; // of rows, from 1, by label
};

static void add_level(const struct trace_event *level, void *state) {
    struct counter_search *search = state;
    uint64_t number = map_get(&search->numbers, level->label);
    if (!number) {
        ARRAY_PUSH(search->counters->rows,
                   {.name = trace_text(search->trace, level->label), .lowest = UINT64_MAX});
        number = search->counters->rows.count;
        map_put(&search->numbers, level->label, number);
    }
    struct counter *counter = &search->counters->rows.items[number - 1];
    counter->count++;
    counter->lowest = level->weight < counter->lowest ? level->weight : counter->lowest;
    counter->highest = level->weight > counter->highest ? level->weight : counter->highest;
    if (level->time >= counter->last_time) {
        counter->last = level->weight;
        counter->last_time = level->time;
    }
}

static int compare_names(const void *left, const void *right) {
    return strcmp(((const struct counter *)left)->name, ((const struct counter *)right)->name);
}

bool counters_make(struct counters *counters, const struct selection *selection,
                   struct error *error) {
    *counters = (struct counters){0};
    struct counter_search search = {.trace = selection->trace, .counters = counters};
    bool made = events_visit(selection, trace_find_kind(selection->trace, KIND_COUNTER), add_level,
                             &search, error);
    map_clear(&search.numbers);
    ARRAY_SORT(counters->rows, compare_names);
    return made;
}

void counters_clear(struct counters *counters) {
    free(counters->rows.items);
    *counters = (struct counters){0};
}
