#include "record/waits/wait_rows.h"

#include "record/stacks.h"

enum {
    INTERVAL_NS = 10 * 1000 * 1000,
    SINGLE_WAITS_PER_INTERVAL = 16,
    LONGEST_SUMMED_NS = 1 << 20,
};

static void write_sum(struct wait_rows *rows, const struct wait_sum *sum) {
    struct recording *recording = rows->recording;
    const struct wait *wait = &sum->wait;
    enum wait_reason reason = wait_paths_reason(&rows->paths, wait->site.cause);
    const struct wait_path *path = wait_paths_find(&rows->paths, wait->site.cause);
    struct trace_event event = {
        .time = wait->start,
        .duration = wait->duration,
        .context = wait->context,
        .stack = wait->site.stack,
        .weight = wait->duration,
        .count = sum->count,
        .label = trace_writer_string(recording->writer, wait_reason_label(reason)),
        .detail = wait->waker_name,
        .amount = wait->waker_stack};
    // For the other reasons the kernel's frames would say no more than the label does.
    if (path && (reason == WAIT_OTHER || reason == WAIT_PAGE_FAULT))
        event.stack = stacks_with_kernel(recording, event.stack, path->addresses.items,
                                         path->addresses.count);
    trace_writer_event(recording->writer, rows->kind, &event);
}

static void write_sums(struct wait_rows *rows) {
    ARRAY_EACH (sum, rows->sums)
        write_sum(rows, sum);
    rows->sums.count = 0;
    recording_gap(rows->recording, GAP_TRUNCATED, SOURCE_OFF_CPU, 0, &rows->truncated);
}

void wait_rows_write(struct wait_rows *rows) {
    map_clear(&rows->by_hash);
    if (wait_paths_are_ready(&rows->paths))
        write_sums(rows);
}

static uint64_t hash_of(const struct wait *wait) {
    uint64_t hash = hash_mix(map_pair(wait->context, wait->site.stack));
    hash = hash_mix(hash ^ map_pair(wait->site.cause, wait->waker_stack));
    return hash_mix(hash ^ map_pair(wait->waker_name, (uint32_t)__builtin_clzl(wait->duration)));
}

void wait_rows_add(struct wait_rows *rows, const struct wait *wait) {
    if (!wait->duration)
        return;
    uint64_t interval = (wait->start + wait->duration) / INTERVAL_NS;
    if (interval > rows->interval) {
        wait_rows_write(rows);
        rows->interval = interval;
        rows->interval_waits = 0;
    }
    wait_paths_prepare(&rows->paths, wait->site.cause);
    rows->truncated += wait->site.is_truncated;
    if (rows->interval_waits++ >= SINGLE_WAITS_PER_INTERVAL && wait->duration < LONGEST_SUMMED_NS) {
        uint64_t hash = hash_of(wait), position = map_get(&rows->by_hash, hash);
        if (position) {
            struct wait_sum *sum = &rows->sums.items[position - 1];
            sum->wait.start = wait->start < sum->wait.start ? wait->start : sum->wait.start;
            sum->wait.duration += wait->duration;
            sum->count++;
            return;
        }
        map_put(&rows->by_hash, hash, rows->sums.count + 1);
    }
    ARRAY_PUSH(rows->sums, {*wait, 1});
}

void wait_rows_close(struct wait_rows *rows) {
    write_sums(rows);
    free(rows->sums.items);
    map_clear(&rows->by_hash);
    wait_paths_clear(&rows->paths);
}
