#include "record/agent/region_records.h"

#include "record/agent/scope_records.h"
#include "record/memory/region.h"

// More than any address space. It keeps sums far from overflowing, and catches negative sizes.
static const uint64_t LARGEST_SIZE = 1UL << 48;

static uint32_t category_named(struct recording *recording, const char *name) {
    return recording_category(recording, trace_writer_string(recording->writer, name),
                              ACCOUNT_REGIONS);
}

static struct region *region_of(const struct played_record *record) {
    struct process *process = record->process;
    uint64_t handle = record->words[0];
    struct region *region = map_get_pointer(&process->regions, handle);
    if (!region && process_inherited(process, handle)) {
        region = region_create(category_named(process->recording, "inherited"));
        map_put(&process->regions, handle, (uint64_t)region);
    }
    process->gaps.misuse[MISUSE_UNKNOWN_REGION] += !region;
    return region;
}

static bool is_plausible(struct process *process, uint64_t size) {
    process->gaps.misuse[MISUSE_SIZE] += size > LARGEST_SIZE;
    return size <= LARGEST_SIZE;
}

// Sums hide single sizes, so each power of two gets a class of its own, and a histogram stays
// exact.
static ledger_index class_of(const struct played_record *record, uint32_t stack, uint32_t category,
                             uint64_t requested) {
    struct trace_class key = {.context = thread_context(record->thread),
                              .stack = stack,
                              .category = category,
                              .requested =
                                  requested ? 64 - (uint64_t)__builtin_clzl(requested) : 0};
    return ledger_find(&record->process->ledger, &key, ACCOUNT_REGIONS);
}

// Fails if nothing is to be charged.
static bool read_allocation(const struct played_record *record, struct region **region,
                            struct charge *charge) {
    uint32_t stack = agent_records_stack(record);
    uint64_t requested = record->words[1], allocated = record->words[2];
    *region = region_of(record);
    if (!*region || !is_plausible(record->process, requested | allocated) ||
        !process_records_costs(record->process, record->time))
        return false;
    *charge = (struct charge){class_of(record, stack, (*region)->category, requested),
                              {1, {(int64_t)requested, (int64_t)allocated}}};
    change_writer_sum_at(record->process->ledger.changes, record->time);
    record->process->recording->totals->region_allocations++;
    return true;
}

void region_play_create(const struct played_record *record) {
    struct process *process = record->process;
    struct recording *recording = process->recording;
    struct trace_event event = {.time = record->time,
                                .stack = agent_records_stack(record),
                                .weight = 1,
                                .count = 1,
                                .label = scope_name(record->ring, record->words[1])->text};
    if (map_get(&process->regions, record->words[0]))
        return;
    map_put(&process->regions, record->words[0],
            (uint64_t)region_create(recording_category(recording, event.label, ACCOUNT_REGIONS)));
    if (!recording->regions_kind || !process_records_costs(process, record->time))
        return;
    event.context = thread_context(record->thread);
    trace_writer_event(recording->writer, recording->regions_kind, &event);
}

void region_play_allocate(const struct played_record *record) {
    struct region *region;
    struct charge charge;
    if (read_allocation(record, &region, &charge))
        charges_add(&region->allocations, &record->process->ledger, charge.class, &charge.amount);
}

static void change_backing(const struct played_record *record, uint32_t stack,
                           struct charges *backing, uint32_t category, int64_t bytes) {
    struct process *process = record->process;
    if (!is_plausible(process, bytes < 0 ? -(uint64_t)bytes : (uint64_t)bytes) ||
        (bytes > 0 && !process_records_costs(process, record->time)))
        return;
    if (bytes > 0)
        change_writer_sum_at(process->ledger.changes, record->time);
    else
        change_writer_set_time(process->ledger.changes, record->time);
    ledger_index class = bytes > 0 ? class_of(record, stack, category, 0) : 0;
    if (!charges_change_backing(backing, &process->ledger, class, bytes))
        process->gaps.misuse[MISUSE_BACKING] += !process->has_unseen_blocks;
}

void region_play_backing(const struct played_record *record) {
    uint32_t stack = agent_records_stack(record);
    struct region *region = region_of(record);
    if (region)
        change_backing(record, stack, &region->backing, region->category,
                       (int64_t)record->words[1]);
}

void region_play_unit_backing(const struct played_record *record) {
    uint32_t stack = agent_records_stack(record);
    struct charges *backing = open_units_backing(record->process, activity_unit(record->thread));
    if (backing)
        change_backing(record, stack, backing, category_named(record->process->recording, "cache"),
                       (int64_t)record->words[0]);
    else
        record->process->gaps.misuse[MISUSE_ENDED_UNIT]++;
}

void region_play_destroy(const struct played_record *record) {
    struct region *region = region_of(record);
    if (!region)
        return;
    map_remove(&record->process->regions, record->words[0]);
    change_writer_set_time(record->process->ledger.changes, record->time);
    region_destroy(region, &record->process->ledger);
}

void region_play_mark(const struct played_record *record) {
    struct region *region = region_of(record);
    if (region)
        region_mark(region, record->words[1]);
}

void region_play_rewind(const struct played_record *record) {
    struct process *process = record->process;
    struct region *region = region_of(record);
    if (!region)
        return;
    change_writer_set_time(process->ledger.changes, record->time);
    if (process_inherited(process, record->words[1])) { // so all that the child added is newer
        region->marks.count = 0;
        charges_release(&region->allocations, &process->ledger, 0);
    } else if (!region_rewind(region, &process->ledger, record->words[1])) {
        process->gaps.misuse[MISUSE_UNKNOWN_MARK]++;
    }
}

void region_play_allocate_block(const struct played_record *record) {
    struct process *process = record->process;
    struct region *region;
    struct charge charge;
    uint64_t address = record->words[3];
    if (!read_allocation(record, &region, &charge))
        return;
    process->gaps.misuse[MISUSE_BLOCK_IN_USE] +=
        region_free_block(region, &process->ledger, address);
    region_add_block(region, &process->ledger, address, charge);
}

void region_play_free_block(const struct played_record *record) {
    struct process *process = record->process;
    struct region *region = region_of(record);
    change_writer_tick(process->ledger.changes, record->time);
    if (region && !region_free_block(region, &process->ledger, record->words[1]))
        process->gaps.misuse[MISUSE_UNKNOWN_BLOCK] += !process->has_unseen_blocks;
}
