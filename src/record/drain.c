#include "record/drain.h"

#include "record/instructions/instruction_counts.h"
#include "record/monitor.h"
#include "record/processes.h"
#include "record/watchers.h"

#include <poll.h>

enum {
    MILLISECOND = 1000 * 1000,
    FLUSH_INTERVAL = 900 * MILLISECOND,
    NAMING_INTERVAL = 200 * MILLISECOND,
    MONITOR_INTERVAL = 7 * MILLISECOND,
    MONITOR_INTERVAL_PER_PROCESS = MILLISECOND / 4,
    SHORTEST_IDLE_SLEEP = 4 * MILLISECOND,
    LONGEST_SLEEP = 40 * MILLISECOND,
    // A checkpoint is worth its size once replaying up to it costs much more than reading it.
    CHANGES_BETWEEN_CHECKPOINTS = 4 << 20,
    CHANGES_PER_HOLDING = 256,
    // Room that --max-size keeps for what is written after the decision to stop.
    BYTES_PER_NAME = 64,
    CLOSING_BYTES = 8192,
};

struct drain {
    struct recording *recording;
    struct drain_target target;
    struct agents *agents;
    struct error *error;
    struct merge merge;
    bool has_ended;
    enum drain_end end;
    uint64_t next_flush, next_naming, next_monitor, next_checkpoint;
    uint64_t watchers_patience;
};

static void stop(struct drain *drain, enum drain_end end) {
    if (!drain->has_ended || end == DRAIN_WRITE_FAILED)
        drain->end = end;
    drain->has_ended = true;
}

static int by_class(const void *left, const void *right) {
    uint32_t first = ((const struct trace_holding *)left)->class;
    uint32_t second = ((const struct trace_holding *)right)->class;
    return (first > second) - (first < second);
}

static bool write_checkpoint(struct drain *drain) {
    struct recording *recording = drain->recording;
    uint64_t changes = trace_writer_changes(recording->writer)->total_changes;
    if (changes < drain->next_checkpoint)
        return true;
    holding_array holdings = {0};
    ARRAY_RESERVE(holdings, 1);
    PROCESSES_EACH (process, recording)
        ledger_list_holdings(&process->ledger, &holdings);
    qsort(holdings.items, holdings.count, sizeof *holdings.items, by_class);
    bool is_written = trace_writer_checkpoint(recording->writer, recording->merged_time,
                                              holdings.items, holdings.count, drain->error);
    drain->next_checkpoint =
        changes + CHANGES_BETWEEN_CHECKPOINTS + CHANGES_PER_HOLDING * holdings.count;
    free(holdings.items);
    return is_written;
}

static void flush(struct drain *drain, bool waits_for_names) {
    struct recording *recording = drain->recording;
    watchers_flush(recording);
    event_sums_write(&recording->sums, recording->writer);
    naming_exchange(recording->modules.naming, recording->writer, waits_for_names);
    PROCESSES_EACH (process, recording)
        process_write_gaps(process);
    if (!trace_writer_flush(recording->writer, recording->merged_time, drain->error) ||
        (!waits_for_names && !write_checkpoint(drain)))
        stop(drain, DRAIN_WRITE_FAILED);
    drain->next_flush = recording->merged_time + FLUSH_INTERVAL;
}

// The estimate is high, so it is checked against the real size before the recording stops.
static void check_size(struct drain *drain) {
    struct recording *recording = drain->recording;
    uint64_t limit = recording->options->max_size;
    if (!limit || trace_writer_expected_size(recording->writer) + CLOSING_BYTES +
                          naming_backlog(recording->modules.naming) * BYTES_PER_NAME <
                      limit)
        return;
    flush(drain, true);
    if (trace_writer_size(recording->writer) + 2 * CLOSING_BYTES >= limit - limit / 16)
        stop(drain, DRAIN_SIZE_REACHED);
}

// Merges what happened up to `time`. Returns how full the fullest ring was.
static double merge_until(struct drain *drain, uint64_t time) {
    struct recording *recording = drain->recording;
    agents_receive(drain->agents);
    processes_notice_deaths(recording);
    merge_begin(&drain->merge, record_clock_stamp(&recording->clock, time));
    double fullness = agents_prepare(drain->agents, &drain->merge);
    double perf_fullness = perf_prepare(recording->perf, &drain->merge);
    for (bool has_more = true; has_more && !drain->has_ended;) {
        has_more = merge_play(&drain->merge);
        recording->merged_time =
            has_more ? record_clock_time(&recording->clock, drain->merge.heap.items[0]->next_stamp)
                     : time;
        check_size(drain);
        if (trace_writer_is_full(recording->writer))
            flush(drain, false);
    }
    return fullness > perf_fullness ? fullness : perf_fullness;
}

static double run_round(struct drain *drain) {
    struct recording *recording = drain->recording;
    const struct record_options *options = recording->options;
    bool monitors = recording->merged_time >= drain->next_monitor;
    recording->round++;
    if (monitors)
        monitor_look(recording);
    drain->watchers_patience = watchers_look(recording);
    uint64_t now = record_clock_update(&recording->clock);
    bool is_over =
        options->duration && now >= options->delay && now - options->delay >= options->duration;
    double fullness = merge_until(drain, is_over ? options->delay + options->duration : now);
    if (is_over)
        stop(drain, DRAIN_DURATION_REACHED);
    if (drain->has_ended)
        return fullness;
    watchers_merged(recording);
    uint64_t wait = instruction_counts_await_delay(recording);
    if (wait < drain->watchers_patience)
        drain->watchers_patience = wait;
    if (monitors) {
        monitor_record(recording);
        drain->next_monitor =
            now + MONITOR_INTERVAL + MONITOR_INTERVAL_PER_PROCESS * recording->pids.count;
    }
    processes_retire(recording);
    if (now >= drain->next_naming) {
        naming_exchange(recording->modules.naming, recording->writer, false);
        drain->next_naming = now + NAMING_INTERVAL;
    }
    if (now >= drain->next_flush) {
        flush(drain, false);
        if (!drain->has_ended && !trace_writer_mark_time(recording->writer, drain->error))
            stop(drain, DRAIN_WRITE_FAILED);
    }
    return fullness;
}

// Each round starts with cold caches, which costs more than a small round's work. So sleep as long
// as the rings allow, aiming at a third full, but look often at a process that may not live long.
static uint64_t next_sleep(const struct drain *drain, uint64_t elapsed, double fullness) {
    const struct recording *recording = drain->recording;
    uint64_t sleep =
        drain->watchers_patience < LONGEST_SLEEP ? drain->watchers_patience : LONGEST_SLEEP;
    PROCESSES_EACH (process, recording) {
        uint64_t for_age = SHORTEST_IDLE_SLEEP + (process->unit.end - process->unit.start) / 8;
        sleep = for_age < sleep ? for_age : sleep;
    }
    // One empty round does not mean that a burst is over.
    if (2 * elapsed + MILLISECOND < sleep)
        sleep = 2 * elapsed + MILLISECOND;
    if (fullness > 0.7)
        return 0;
    return (double)elapsed < (double)sleep * fullness * 3
               ? (uint64_t)((double)elapsed / fullness / 3)
               : sleep;
}

// Each returns whether the next round is to be the last, and if so sets the reason.
static bool check_launch(struct drain *drain, bool has_signals, enum drain_end *end) {
    struct launch *launch = drain->target.launch;
    if (has_signals)
        launch_check(launch);
    if (launch->has_ended)
        processes_watch(drain->recording, (uint32_t)launch->pid)->was_killed = launch->was_killed;
    *end = DRAIN_PROGRAM_ENDED;
    return launch->has_ended;
}

static bool check_attachment(struct drain *drain, bool has_signals, enum drain_end *end) {
    struct attachment *attachment = drain->target.attachment;
    bool has_ended = attach_has_ended(attachment);
    *end = has_ended ? DRAIN_PROGRAM_ENDED : DRAIN_INTERRUPTED;
    return has_ended || (has_signals && attach_was_interrupted(attachment));
}

enum drain_end drain_run(struct recording *recording, struct drain_target target,
                         struct agents *agents, struct error *error) {
    struct drain drain = {recording, target, agents, error,
                          .next_checkpoint = CHANGES_BETWEEN_CHECKPOINTS};
    int signals = target.launch ? target.launch->signals : target.attachment->signals;
    uint64_t sleep = MILLISECOND;
    while (!drain.has_ended) {
        // perf does not wait when its ring is full, as the agent does, so it wakes the recorder.
        struct pollfd polls[] = {{signals, POLLIN, 0},
                                 {agents->socket, POLLIN, 0},
                                 {recording->perf->wakeups, POLLIN, 0}};
        ppoll(polls, COUNT_OF(polls), &(struct timespec){.tv_nsec = (long)sleep}, NULL);
        enum drain_end end;
        bool is_last =
            (target.launch ? check_launch : check_attachment)(&drain, polls[0].revents, &end);
        uint64_t before = recording->merged_time;
        double fullness = run_round(&drain);
        sleep = next_sleep(&drain, recording->merged_time - before, fullness);
        if (is_last)
            stop(&drain, end);
        if (target.attachment && !drain.has_ended)
            attach_look(target.attachment);
    }
    free(drain.merge.heap.items);
    return drain.end;
}
