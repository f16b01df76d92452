#include "record/instructions/instruction_counts.h"

#include "record/instructions/copy_catalog.h"
#include "record/processes.h"
#include "wire/copies.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

// What one thread's counters for one function came to at the last look.
struct function_progress {
    uint64_t counter_sum;
    struct map instructions, jumps;
    struct count_flaws flaws;
};

struct thread_block {
    uint64_t offset; // in the file
    struct thread *thread;
    struct map functions; // their progress, by number
};

struct instruction_counts {
    int file;
    uint64_t seen_blocks;
    ARRAY(struct thread_block) blocks; // those that may still change
};

// One look at a process.
struct reading {
    struct process *process;
    struct copy_catalog *catalog;
    int file;
    uint64_t time;
    bool is_recorded;
    uint64_t *counters;      // all zero between blocks
    ARRAY(uint32_t) touched; // the functions that have any in the block
};

static void note_unread(struct recording *recording) {
    recording_note(recording, SOURCE_INSTRUCTIONS,
                   "some threads' instructions are not counted: wick cannot read their counters "
                   "(%m)");
}

void instruction_counts_open(struct process *process, int file) {
    if (!process->recording->copies || process->instructions)
        return;
    file = fcntl(file, F_DUPFD_CLOEXEC, 0);
    if (file < 0) {
        note_unread(process->recording);
        return;
    }
    process->instructions = allocate_zeroed(1, sizeof *process->instructions);
    process->instructions->file = file;
}

static void note_touched(struct reading *reading, uint64_t first, uint64_t end) {
    const struct copy_catalog *catalog = reading->catalog;
    size_t number = ARRAY_FIRST_ABOVE(catalog->functions, counters_end, first);
    if (reading->touched.count && reading->touched.items[reading->touched.count - 1] == number)
        number++;
    for (; number < catalog->functions.count &&
           catalog->functions.items[number].copy.first_counter < end;
         number++)
        ARRAY_PUSH(reading->touched, (uint32_t)number);
}

// Most of a block is holes, which a mapping would fill.
static bool read_counters(struct reading *reading, const struct thread_block *block) {
    off_t first = (off_t)(block->offset + sizeof(struct wire_copy_block));
    off_t limit = first + (off_t)(reading->catalog->counter_count * sizeof(uint64_t));
    for (off_t end = first; end < limit;) {
        off_t start = lseek(reading->file, end, SEEK_DATA);
        if (start < 0 || start >= limit)
            return start >= 0 || errno == ENXIO;
        end = lseek(reading->file, start, SEEK_HOLE);
        if (end <= start)
            return false;
        end = end < limit ? end : limit;
        note_touched(reading, (uint64_t)(start - first) / sizeof(uint64_t),
                     (uint64_t)(end - first) / sizeof(uint64_t));
        if (pread(reading->file, (char *)reading->counters + (start - first), (size_t)(end - start),
                  start) != end - start)
            return false;
    }
    return true;
}

static uint64_t take_increase(struct map *totals, uint64_t key, uint64_t total) {
    uint64_t before = map_get(totals, key);
    if (total <= before)
        return 0;
    map_put(totals, key, total);
    return total - before;
}

static void write_row(const struct reading *reading, struct thread *thread, uint32_t kind,
                      struct module *module, uint64_t address, struct trace_event event) {
    struct recording *recording = reading->process->recording;
    if (!event.count || !reading->is_recorded)
        return;
    thread_context(thread);
    process_seen_at(reading->process, reading->time);
    event.time = reading->time;
    event.context = thread->root_context;
    event.weight = event.count;
    event.stack = trace_writer_stack(recording->writer, 0,
                                     modules_location(&recording->modules, module, address));
    trace_writer_event(recording->writer, kind, &event);
}

static void write_counts(const struct reading *reading, struct thread *thread,
                         const struct counted_function *function, const struct copy_counts *counts,
                         struct function_progress *progress) {
    const struct copy_catalog *catalog = reading->catalog;
    ARRAY_EACH (row, counts->instructions)
        write_row(reading, thread, catalog->instructions_kind, function->module, row->address,
                  (struct trace_event){
                      .count = take_increase(&progress->instructions, row->address, row->count)});
    // A function's parts are within 2 GB of each other, so the low halves tell places apart.
    ARRAY_EACH (row, counts->jumps) {
        uint64_t key = map_pair((uint32_t)row->address, (uint32_t)row->target);
        write_row(reading, thread, catalog->jumps_kind, function->module, row->address,
                  (struct trace_event){.count = take_increase(&progress->jumps, key, row->count),
                                       .amount = row->target});
    }
    write_row(reading, thread, catalog->jumps_kind, function->module, function->address,
              (struct trace_event){
                  .count = take_increase(&progress->jumps, UINT64_MAX, counts->entries),
                  .label = trace_writer_string(catalog->recording->writer, LABEL_ENTRY)});
}

static void tally_function(const struct reading *reading, struct thread_block *block,
                           uint32_t number) {
    const struct counted_function *function = &reading->catalog->functions.items[number];
    const uint64_t *counters = reading->counters + function->copy.first_counter;
    uint64_t sum = 0; // weighted, since a stop's counter may fall as another rises
    for (size_t index = 0; index < function->copy.counter_count; index++)
        sum += counters[index] * (hash_mix(index) | 1);
    struct function_progress *progress = map_get_pointer(&block->functions, number);
    if (sum == (progress ? progress->counter_sum : 0))
        return;
    if (!progress) {
        progress = allocate_zeroed(1, sizeof *progress);
        map_put(&block->functions, number, (uint64_t)progress);
    }
    struct copy_counts counts = {0};
    counting_copy_tally(&function->copy, counters, &counts);
    write_counts(reading, block->thread, function, &counts, progress);
    progress->counter_sum = sum;
    progress->flaws = (struct count_flaws){0, counts.unpaired, counts.escaped};
    ARRAY_EACH (row, counts.unfinished)
        progress->flaws.unfinished += row->count;
    copy_counts_free(&counts);
}

static void read_block(struct reading *reading, struct thread_block *block) {
    reading->touched.count = 0;
    bool is_read = read_counters(reading, block);
    if (!is_read)
        note_unread(reading->catalog->recording);
    ARRAY_EACH (number, reading->touched) {
        const struct counting_copy *copy = &reading->catalog->functions.items[*number].copy;
        if (is_read)
            tally_function(reading, block, *number);
        memset(reading->counters + copy->first_counter, 0, copy->counter_count * sizeof(uint64_t));
    }
}

static void close_block(struct copy_catalog *catalog, struct thread_block *block) {
    MAP_EACH (entry, block->functions) {
        struct function_progress *progress = (struct function_progress *)entry->value;
        struct count_flaws *flaws = &catalog->functions.items[entry->key].flaws;
        flaws->unfinished += progress->flaws.unfinished;
        flaws->unpaired += progress->flaws.unpaired;
        flaws->escaped += progress->flaws.escaped;
        map_clear(&progress->instructions);
        map_clear(&progress->jumps);
        free(progress);
    }
    map_clear(&block->functions);
}

// One that cannot be read is as one that nobody has taken.
static void read_header(int file, uint64_t offset, struct wire_copy_block *header) {
    if (pread(file, header, sizeof *header, (off_t)offset) != sizeof *header)
        header->tid = header->is_retired = 0;
}

static void find_new_blocks(struct process *process) {
    struct instruction_counts *counts = process->instructions;
    for (; counts->seen_blocks < WIRE_MAX_COPY_BLOCKS; counts->seen_blocks++) {
        uint64_t offset = wire_copy_block_offset(counts->seen_blocks);
        struct wire_copy_block header;
        read_header(counts->file, offset, &header);
        if (!header.tid)
            break;
        ARRAY_PUSH(counts->blocks,
                   {.offset = offset, .thread = process_thread(process, header.tid)});
    }
}

void instruction_counts_write(struct process *process) {
    struct instruction_counts *counts = process->instructions;
    if (!counts)
        return;
    find_new_blocks(process);
    if (!counts->blocks.count)
        return;
    struct copy_catalog *catalog = process->recording->copies;
    struct reading reading = {.process = process,
                              .catalog = catalog,
                              .file = counts->file,
                              .time = process_latest_time(process),
                              .is_recorded = catalog->has_begun && !process->pauses,
                              .counters =
                                  allocate_zeroed(catalog->counter_count + 1, sizeof(uint64_t))};
    size_t kept = 0;
    ARRAY_EACH (block, counts->blocks) {
        struct wire_copy_block header;
        read_header(counts->file, block->offset, &header); // before the counters, to have them all
        read_block(&reading, block);
        if (header.is_retired) {
            close_block(catalog, block);
            fallocate(counts->file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                      (off_t)block->offset, WIRE_COPY_BLOCK_SIZE);
        } else {
            counts->blocks.items[kept++] = *block;
        }
    }
    counts->blocks.count = kept;
    free(reading.counters);
    free(reading.touched.items);
}

void instruction_counts_close(struct process *process) {
    struct instruction_counts *counts = process->instructions;
    if (!counts)
        return;
    ARRAY_EACH (block, counts->blocks)
        close_block(process->recording->copies, block);
    free(counts->blocks.items);
    close(counts->file);
    free(counts);
    process->instructions = NULL;
}

uint64_t instruction_counts_await_delay(struct recording *recording) {
    if (!recording->copies || recording->copies->has_begun)
        return UINT64_MAX;
    if (recording->merged_time < recording->options->delay)
        return recording->options->delay - recording->merged_time;
    PROCESSES_EACH (process, recording)
        instruction_counts_write(process);
    recording->copies->has_begun = true;
    return UINT64_MAX;
}
