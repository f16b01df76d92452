#include "record/stacks.h"

#include "record/code/declared_code.h"
#include "record/code/jits.h"

#include <linux/perf_event.h>

enum {
    MAX_OVERSHOOT = 4 // frames that a stray frame pointer adds beyond a root
};

static uint32_t location_of(struct process *process, uint64_t frame) {
    struct recording *recording = process->recording;
    uint32_t location = address_space_location(&process->code, &recording->modules, frame);
    if (location != LOCATION_UNKNOWN)
        return location;
    if (frame == WIRE_FRAME_TRUNCATED || frame == WIRE_FRAME_STARTUP)
        return recording->markers[frame == WIRE_FRAME_STARTUP ? MARK_STARTUP : MARK_TRUNCATED];
    return jits_location(process->code.jits, frame);
}

uint32_t stacks_with_marker(struct recording *recording, uint32_t stack, enum marker marker) {
    return trace_writer_stack(recording->writer, stack, recording->markers[marker]);
}

static bool is_go_root(const struct process *process, uint64_t frame) {
    const struct code_range *range = address_space_find(&process->code, frame);
    struct cfi_row row;
    return range && range->module &&
           image_find_go_row(range->module->image, frame - range->bias, &row) &&
           row.places[CFI_RIP] == CFI_UNDEFINED;
}

size_t stacks_count_to_root(const struct process *process, const uint64_t *frames, size_t count) {
    if (!count || frames[count - 1] != WIRE_FRAME_TRUNCATED)
        return count;
    for (size_t index = count > MAX_OVERSHOOT ? count - MAX_OVERSHOOT : 0; index < count; index++)
        if (is_go_root(process, frames[index]))
            return index + 1;
    return count;
}

uint64_t stacks_code_version(struct process *process) {
    return process->code.version + jits_version(process->code.jits);
}

uint32_t stacks_of_call(struct process *process, struct stack_history *history, size_t kept,
                        const uint64_t *frames, size_t count) {
    count = stacks_count_to_root(process, frames, count);
    if (kept > history->nodes.count || kept + count > WIRE_MAX_FRAMES)
        kept = 0;
    if (!kept)
        history->is_truncated = count && frames[count - 1] == WIRE_FRAME_TRUNCATED;
    process->gaps.truncated_allocations += history->is_truncated;
    ARRAY_RESERVE(history->nodes, kept + count);
    // The kept addresses may have come to mean other code.
    uint64_t version = stacks_code_version(process);
    size_t first = version == history->version ? kept : 0;
    history->version = version;
    while (count--) {
        history->nodes.items[kept++].frame = frames[count];
        map_prefetch(&process->code.locations, frames[count]);
    }
    uint32_t stack = first ? history->nodes.items[first - 1].stack : 0;
    for (size_t index = first; index < kept; index++) {
        uint32_t location = location_of(process, history->nodes.items[index].frame);
        if (location < LOCATION_HOOK)
            stack = trace_writer_stack(process->recording->writer, stack, location);
        history->nodes.items[index].stack = stack;
    }
    history->nodes.count = kept;
    return stack;
}

static uint32_t sampled_location_of(struct process *process, uint64_t frame) {
    const struct code_range *range =
        map_get(&process->code.locations, frame) ? NULL : address_space_find(&process->code, frame);
    return range && !range->module ? declared_code_location(process, range, frame)
                                   : location_of(process, frame);
}

uint32_t stacks_of_sample(struct process *process, const uint64_t *frames, size_t count) {
    uint32_t stack = 0;
    while (count--) {
        uint32_t location = sampled_location_of(process, frames[count]);
        // What a hook calls is the program's time, and the hook itself is wick's.
        if (location == LOCATION_AGENT || (location == LOCATION_HOOK && !count))
            return stacks_with_marker(process->recording, stack, MARK_WICK);
        if (location != LOCATION_HOOK)
            stack = trace_writer_stack(process->recording->writer, stack, location);
    }
    return stack;
}

uint32_t stacks_with_kernel(struct recording *recording, uint32_t stack, const uint64_t *chain,
                            size_t length) {
    for (size_t index = length; index--;) {
        uint64_t address = chain[index];
        if (address >= PERF_CONTEXT_MAX || (int64_t)address >= 0)
            continue;
        bool is_caller = index && chain[index - 1] < PERF_CONTEXT_MAX;
        uint32_t location =
            modules_location(&recording->modules, recording->modules.kernel, address - is_caller);
        stack = trace_writer_stack(recording->writer, stack, location);
    }
    return stack;
}

void stacks_write_sample(struct thread *thread, uint64_t time, uint32_t stack, uint64_t weight,
                         bool is_truncated) {
    struct recording *recording = thread->process->recording;
    if (!weight || !recording->cpu_kind || !process_records_costs(thread->process, time))
        return;
    struct trace_event event = {.time = time,
                                .context = thread_context(thread),
                                .stack = stack,
                                .weight = weight,
                                .count = 1};
    trace_writer_event(recording->writer, recording->cpu_kind, &event);
    thread->sampled_stack = stack;
    process_seen_at(thread->process, time);
    thread->process->gaps.truncated_samples += is_truncated;
    recording->totals->samples++;
}
