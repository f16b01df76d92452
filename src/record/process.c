#include "record/process.h"

#include "record/code/jits.h"
#include "record/instructions/instruction_counts.h"
#include "record/memory/region.h"

#include <unistd.h>

static const char *const misuse_texts[MISUSE_COUNT] = {
    [MISUSE_END_WITHOUT_BEGIN] = "an end without a begin",
    [MISUSE_LEFT_OPEN] = "a scope left open when its unit ended",
    [MISUSE_THREAD_EXIT] = "a thread that exited inside a scope or unit",
    [MISUSE_ENDED_UNIT] = "work for a unit that had ended",
    [MISUSE_UNKNOWN_REGION] = "use of a destroyed or unknown region",
    [MISUSE_UNKNOWN_MARK] = "a rewind to a mark that the region does not have",
    [MISUSE_UNKNOWN_BLOCK] = "a free of an unknown block or object",
    [MISUSE_BLOCK_IN_USE] = "an allocation at an address that was in use",
    [MISUSE_BACKING] = "more backing returned than was held",
    [MISUSE_SIZE] = "a size beyond any address space",
};

struct process *process_create(struct recording *recording, uint32_t pid,
                               const struct process *parent, uint64_t time) {
    struct process *process = allocate_zeroed(1, sizeof *process);
    process->recording = recording;
    process->row.pid = pid;
    process->unit = (struct trace_unit){.kind = UNIT_PROCESS, .start = time, .end = time};
    if (parent) {
        process->row.parent = parent->row.id ? parent->row.id : parent->row.parent;
        process->row.name = parent->row.name;
        process->unit.name = parent->unit.name;
    }
    process->has_unseen_blocks = time < recording->options->delay || !recording->heap_category;
    process->watch.statm = process->watch.pagemap = -1;
    process->code.jits = jits_create(process);
    ledger_create(&process->ledger, recording->writer);
    process->mappings =
        (struct mappings){.ledger = &process->ledger, .category = recording->mmap_category};
    return process;
}

static void write_rows(struct process *process) {
    struct trace_writer *writer = process->recording->writer;
    process->unit.process = process->row.id =
        trace_writer_row(writer, TABLE_PROCESSES, &process->row);
    process->unit.id = trace_writer_row(writer, TABLE_UNITS, &process->unit);
}

void process_publish(struct process *process) {
    if (process->row.id)
        return;
    write_rows(process);
    process->recording->totals->processes++;
}

void process_set_command(struct process *process, const char *arguments, size_t size) {
    struct trace_writer *writer = process->recording->writer;
    char *line = recording_command_line(arguments, size);
    char *program = allocate_format("%.*s", (int)size, arguments);
    process->unit.name = trace_writer_string(writer, line);
    process->row.name = trace_writer_string(writer, basename(program));
    free(program);
    free(line);
    if (process->row.id)
        write_rows(process);
}

static void clear_survival(struct survival *survival) {
    free(survival->dead.counts.items);
    free(survival->dead.classes.items);
    free(survival->living.counts.items);
    free(survival->living.classes.items);
    map_clear(&survival->young_blocks);
    map_clear(&survival->swept_blocks);
    *survival = (struct survival){0};
}

// Apart from the memory, since a killed process may have lived long after its last record.
static void end_activities(struct process *process) {
    ARRAY_EACH (thread, process->threads)
        activity_abandon(*thread, process->unit.end);
    activity_abandon_tasks(process);
    open_units_clear(process);
}

static void release_memory(struct process *process, bool abandon) {
    MAP_EACH (entry, process->regions)
        region_destroy((struct region *)entry->value, NULL);
    map_clear(&process->regions);
    map_clear(&process->objects);
    clear_survival(&process->survival);
    ledger_destroy(&process->ledger, abandon);
    block_map_clear(&process->blocks);
    mappings_clear(&process->mappings);
}

void process_abandon_memory(struct process *process) {
    change_writer_tick(trace_writer_changes(process->recording->writer), process->unit.end);
    release_memory(process, true);
}

void process_write_gaps(struct process *process) {
    struct recording *recording = process->recording;
    struct process_gaps *gaps = &process->gaps;
    call_counts_write(process);
    instruction_counts_write(process);
    uint32_t id = process->row.id;
    recording_gap(recording, GAP_TRUNCATED, SOURCE_CPU, id, &gaps->truncated_samples);
    recording_gap(recording, GAP_TRUNCATED, SOURCE_HEAP, id, &gaps->truncated_allocations);
    recording_gap(recording, GAP_UNMATCHED_FREE, SOURCE_HEAP, id, &gaps->unmatched_frees);
    recording_gap(recording, GAP_MISSED_FREE, SOURCE_HEAP, id, &gaps->missed_frees);
    for (enum misuse misuse = 0; misuse < MISUSE_COUNT; misuse++) {
        if (!gaps->misuse[misuse])
            continue;
        struct trace_gap row = {.type = GAP_MISUSE, .process = id, .count = gaps->misuse[misuse]};
        row.source = trace_writer_string(recording->writer, "scopes");
        row.text = trace_writer_string(recording->writer, misuse_texts[misuse]);
        trace_writer_row(recording->writer, TABLE_GAPS, &row);
        recording->totals->misuses += row.count;
        gaps->misuse[misuse] = 0;
    }
}

void process_destroy(struct process *process, enum trace_unit_state state) {
    process->unit.state = state;
    jits_release(process->code.jits);
    if (process->row.id)
        trace_writer_row(process->recording->writer, TABLE_UNITS, &process->unit);
    process_write_gaps(process);
    instruction_counts_close(process);
    end_activities(process);
    release_memory(process, false);
    ARRAY_EACH (thread, process->threads) {
        free((*thread)->moving.items);
        free(*thread);
    }
    free(process->threads.items);
    map_clear(&process->threads_by_tid);
    address_space_clear(&process->code);
    call_counts_clear(&process->calls);
    close(process->watch.statm);
    close(process->watch.pagemap);
    free(process->watch.refilled.items);
    free(process);
}

struct thread *process_add_thread(struct process *process, uint32_t tid) {
    struct thread *thread = allocate_zeroed(1, sizeof *thread);
    *thread = (struct thread){.process = process, .row = {.tid = tid, .name = process->row.name}};
    ARRAY_PUSH(process->threads, thread);
    map_put(&process->threads_by_tid, tid, (uint64_t)thread);
    return thread;
}

struct thread *process_thread(struct process *process, uint32_t tid) {
    struct thread *thread = map_get_pointer(&process->threads_by_tid, tid);
    return thread ? thread : process_add_thread(process, tid);
}

void thread_set_name(struct thread *thread, const char *name, size_t size) {
    struct trace_writer *writer = thread->process->recording->writer;
    char *text = allocate_format("%.*s", (int)size, name);
    trace_string previous = thread->row.name;
    thread->row.name = trace_writer_string(writer, text);
    free(text);
    if (thread->row.id && thread->row.name != previous)
        trace_writer_row(writer, TABLE_THREADS, &thread->row);
}

uint32_t thread_publish(struct thread *thread) {
    struct process *process = thread->process;
    struct trace_writer *writer = process->recording->writer;
    process_publish(process);
    thread->row.process = process->row.id;
    thread->row.id = trace_writer_row(writer, TABLE_THREADS, &thread->row);
    struct trace_context context = {.thread = thread->row.id, .unit = process->unit.id};
    return thread->context = thread->root_context =
               trace_writer_row(writer, TABLE_CONTEXTS, &context);
}
