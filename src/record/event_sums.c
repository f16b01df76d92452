#include "record/event_sums.h"

enum {
    INTERVAL_NS = 10 * 1000 * 1000
};

void event_sums_write(struct event_sums *sums, struct trace_writer *writer) {
    ARRAY_EACH (sum, sums->sums)
        trace_writer_event(writer, sum->kind, &sum->event);
    free(sums->sums.items);
    map_clear(&sums->by_hash);
    *sums = (struct event_sums){.interval = sums->interval};
}

static bool are_alike(const struct event_sum *sum, uint32_t kind, const struct trace_event *event) {
    return sum->kind == kind && sum->event.context == event->context &&
           sum->event.stack == event->stack && sum->event.label == event->label &&
           sum->event.detail == event->detail;
}

void event_sums_add(struct event_sums *sums, struct trace_writer *writer, uint32_t kind,
                    const struct trace_event *event) {
    if (event->time / INTERVAL_NS > sums->interval) {
        event_sums_write(sums, writer);
        sums->interval = event->time / INTERVAL_NS;
    }
    uint64_t hash = hash_mix(map_pair(event->context, event->stack)) + kind +
                    hash_mix(~map_pair(event->label, event->detail));
    uint64_t position = map_get(&sums->by_hash, hash);
    if (position && are_alike(&sums->sums.items[position - 1], kind, event)) {
        struct trace_event *sum = &sums->sums.items[position - 1].event;
        sum->weight += event->weight;
        sum->count += event->count;
        sum->amount += event->amount;
        return;
    }
    ARRAY_PUSH(sums->sums, {kind, *event});
    map_put(&sums->by_hash, hash, sums->sums.count);
}
