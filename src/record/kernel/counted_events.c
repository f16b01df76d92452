#include "record/kernel/counted_events.h"

#include "record/stacks.h"

struct counted_stack counted_stack_of(const struct perf_sample *sample) {
    struct counted_stack stack;
    stack.row = perf_sample_add_kernel(sample, perf_sample_user_stack(sample, &stack.is_truncated));
    if (!stack.row)
        stack.row = stacks_with_marker(sample->thread->process->recording, 0, MARK_UNKNOWN);
    return stack;
}

void counted_events_add(struct counted_events *events, const struct perf_sample *sample,
                        struct counted_stack stack, trace_string label, uint64_t weight) {
    struct process *process = sample->thread->process;
    if (!weight || !process_records_costs(process, sample->time))
        return;
    struct trace_event event = {.time = sample->time,
                                .context = thread_context(perf_sample_payer(sample)),
                                .stack = stack.row,
                                .weight = weight,
                                .count = 1,
                                .label = label};
    event_sums_add(&events->recording->sums, events->recording->writer, events->kind, &event);
    process_seen_at(process, sample->time);
    events->truncated += stack.is_truncated;
}

void counted_events_flush(struct counted_events *events) {
    recording_gap(events->recording, GAP_TRUNCATED, events->source, 0, &events->truncated);
}
