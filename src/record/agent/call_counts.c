#include "record/agent/call_counts.h"

#include "record/agent/link.h"
#include "wire/code_sites.h"

#include <sys/mman.h>

struct counter_block {
    struct thread *thread;
    const volatile uint64_t *counters; // mapped here, because the link may go first
    ARRAY(uint64_t) written;
};

static void write_block(struct process *process, struct counter_block *block) {
    struct recording *recording = process->recording;
    uint64_t time = process_latest_time(process);
    ARRAY_EXTEND(block->written, process->calls.sites.count);
    for (size_t counter = 1; counter < process->calls.sites.count; counter++) {
        const struct counted_site *site = &process->calls.sites.items[counter];
        uint64_t total = block->counters[counter], fresh = total - block->written.items[counter];
        if (!site->kind || !fresh)
            continue;
        block->written.items[counter] = total;
        if (!process_records_costs(process, time))
            continue;
        thread_context(block->thread);
        process_seen_at(process, time);
        trace_writer_event(recording->writer, site->kind,
                           &(struct trace_event){.time = time,
                                                 .context = block->thread->root_context,
                                                 .stack = site->stack,
                                                 .weight = fresh,
                                                 .count = fresh,
                                                 .label = site->label,
                                                 .detail = site->detail});
    }
}

void call_counts_write(struct process *process) {
    MAP_EACH (entry, process->calls.blocks)
        write_block(process, (struct counter_block *)entry->value);
}

void call_counts_attach(struct thread *thread, uint64_t slot, uint64_t number) {
    struct process *process = thread->process;
    const struct link *link = process->link;
    if (!link || slot >= WIRE_MAX_SLOTS || number >= wire_counter_blocks(slot) ||
        wire_slot_offset(slot + 1) > link->file_size)
        return;
    uint64_t offset = wire_slot_offset(slot) + wire_counter_block_offset(number);
    struct counter_block *block = map_get_pointer(&process->calls.blocks, offset);
    if (block) {
        write_block(process, block);
        block->thread = thread;
        return;
    }
    const void *counters =
        mmap(NULL, WIRE_COUNTER_BLOCK_SIZE, PROT_READ, MAP_SHARED, link->file, (off_t)offset);
    if (counters == MAP_FAILED) {
        recording_note(process->recording, SOURCE_CALLS,
                       "a thread's calls are not counted: wick cannot map its counters");
        return;
    }
    block = allocate_zeroed(1, sizeof *block);
    *block = (struct counter_block){.thread = thread, .counters = counters};
    map_put(&process->calls.blocks, offset, (uint64_t)block);
}

void call_counts_clear(struct call_counts *counts) {
    MAP_EACH (entry, counts->blocks) {
        struct counter_block *block = (struct counter_block *)entry->value;
        munmap((void *)block->counters, WIRE_COUNTER_BLOCK_SIZE);
        free(block->written.items);
        free(block);
    }
    map_clear(&counts->blocks);
    map_clear(&counts->paths);
    free(counts->sites.items);
    *counts = (struct call_counts){0};
}
