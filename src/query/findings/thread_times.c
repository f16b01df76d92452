#include "query/findings/thread_times.h"

#include "base/order.h"
#include "query/waits.h"

struct time_tally {
    const struct selection *selection;
    struct thread_time *by_thread;
};

static struct thread_time *stretch(const struct time_tally *tally, uint32_t context, uint64_t start,
                                   uint64_t end) {
    const struct selection *selection = tally->selection;
    uint32_t thread = selection->trace->contexts.items[context].thread;
    struct thread_time *row = &tally->by_thread[thread];
    start = start > selection->from ? start : selection->from;
    end = end < selection->to ? end : selection->to;
    row->start = row->thread && row->start < start ? row->start : start;
    row->end = row->end > end ? row->end : end;
    row->thread = &selection->trace->threads.items[thread];
    return row;
}

// A sample stands for the time before it.
static void add_sample(const struct trace_event *sample, void *tally) {
    uint64_t start = sample->time > sample->weight ? sample->time - sample->weight : 0;
    struct thread_time *row = stretch(tally, sample->context, start, sample->time);
    row->cpu = quantity_add(row->cpu, sample->weight);
}

static void add_wait(const struct trace_event *wait, enum wait_concern concern, void *state) {
    const struct time_tally *tally = state;
    struct thread_time *row =
        stretch(tally, wait->context, wait->time, quantity_add(wait->time, wait->duration));
    uint64_t time = events_prorate(tally->selection, wait, wait->weight);
    row->off_cpu = quantity_add(row->off_cpu, time);
    if (concern > tally->selection->shown_waits)
        row->idle = quantity_add(row->idle, time);
}

static uint64_t active_time(const struct thread_time *row) {
    return quantity_add(row->cpu, row->off_cpu - row->idle);
}

static int compare_activity(const void *left_row, const void *right_row) {
    const struct thread_time *left = left_row, *right = right_row;
    if (active_time(left) != active_time(right))
        return ORDER_OF(active_time(right), active_time(left));
    return ORDER_OF(left->thread, right->thread);
}

bool thread_times_make(struct thread_times *times, const struct selection *selection,
                       struct error *error) {
    const struct trace *trace = selection->trace;
    *times = (struct thread_times){0};
    struct time_tally tally = {selection,
                               allocate_zeroed(trace->threads.count, sizeof *tally.by_thread)};
    bool made =
        events_visit(selection, trace_find_kind(trace, KIND_CPU), add_sample, &tally, error) &&
        waits_visit(selection, add_wait, &tally, error);
    for (size_t thread = 1; thread < trace->threads.count; thread++)
        if (tally.by_thread[thread].thread)
            ARRAY_PUSH(times->rows, tally.by_thread[thread]);
    ARRAY_SORT(times->rows, compare_activity);
    free(tally.by_thread);
    return made;
}

void thread_times_clear(struct thread_times *times) {
    free(times->rows.items);
    *times = (struct thread_times){0};
}
