#include "record/agent/agent_records.h"

#include "record/agent/call_records.h"
#include "record/agent/code_records.h"
#include "record/agent/compile_records.h"
#include "record/agent/memory_records.h"
#include "record/agent/region_records.h"
#include "record/agent/repeat_records.h"
#include "record/agent/runtime_records.h"
#include "record/agent/scope_records.h"
#include "record/agent/script_records.h"
#include "record/agent/sweep_records.h"
#include "record/code/jits.h"
#include "record/instructions/copy_records.h"
#include "record/instructions/instruction_counts.h"
#include "record/processes.h"

uint32_t agent_records_stack(const struct played_record *record) {
    if (record->small == WIRE_NO_STACK)
        return 0;
    if (record->small == WIRE_PINNED_STACK)
        return compile_pinned_stack(record->thread);
    return stacks_of_call(record->process, &record->ring->history, record->small, record->rest,
                          record->rest_count);
}

static void play_process(const struct played_record *record) {
    struct link *link = record->ring->slot->link;
    if (link->process)
        return;
    // perf may have seen the fork or exec already.
    struct process *process = processes_find(link->recording, link->pid);
    if (!process || process->has_had_agent || process->watch.is_unreachable)
        process =
            processes_start(link->recording, link->pid, (uint32_t)record->words[0], record->time);
    link->process = process;
    process->link = link;
    process->has_had_agent = true;
    instruction_counts_open(process, link->file);
    process->is_forked = record->small;
    process->has_unseen_blocks |= process->is_forked;
    struct process *parent = processes_find(link->recording, (uint32_t)record->words[0]);
    if (process->is_forked && parent && parent != process)
        jits_inherit(process->code.jits, parent->code.jits);
    process->inherited_handles = record->words[3];
    process->pauses = record->words[4];
    process->code.hooks_start = record->words[1];
    process->code.hooks_end = record->words[2];
    const char *arguments = (const char *)record->rest;
    size_t size = record->rest_count * sizeof *record->rest;
    while (size && !arguments[size - 1])
        size--;
    process_set_command(process, arguments, size);
    if (record->time >= link->recording->options->delay)
        process_publish(process);
}

static void play_thread_name(const struct played_record *record) {
    thread_set_name(record->thread, (const char *)record->rest,
                    record->rest_count * sizeof *record->rest);
}

static void play_thread(const struct played_record *record) {
    struct played_record named = *record;
    named.thread = process_thread(record->process, record->small);
    if (named.thread->has_agent) // an earlier thread with the same tid
        named.thread = process_add_thread(record->process, record->small);
    named.thread->has_agent = true;
    named.thread->stack_top = record->words[0];
    record->ring->slot->thread = named.thread;
    play_thread_name(&named);
}

static void set_code(const struct played_record *record, bool is_loaded) {
    struct module *module = modules_find(&record->process->recording->modules, record->words[0]);
    struct code_range range = {.bias = record->words[1], .module = is_loaded ? module : NULL};
    if (!module || !image_code_range(module->image, &range.start, &range.end))
        return;
    if (!is_loaded)
        copy_records_unload(record->process, module, range.bias);
    range.start += range.bias;
    range.end += range.bias;
    address_space_set(&record->process->code, range);
}

static void play_load(const struct played_record *record) {
    set_code(record, true);
}

static void play_unload(const struct played_record *record) {
    set_code(record, false);
}

static void play_code_copy(const struct played_record *record) {
    struct module *module = modules_find(&record->process->recording->modules, record->words[0]);
    uint64_t start = record->words[1], address;
    if (module && image_address_of_offset(module->image, record->words[3], &address))
        jits_add_copy(record->process->code.jits,
                      &(struct code_range){.start = start,
                                           .end = start + record->words[2],
                                           .bias = start - address,
                                           .module = module});
}

static void play_alias(const struct played_record *record) {
    address_space_add_alias(&record->process->code, record->words[0], record->words[1],
                            record->words[2]);
}

static void play_sample(const struct played_record *record) {
    struct recording *recording = record->process->recording;
    if (record->time < recording->options->delay)
        return;
    size_t count = stacks_count_to_root(record->process, record->rest, record->rest_count);
    uint32_t stack = stacks_of_sample(record->process, record->rest, count);
    kept_code_add_sample(record->process, record->rest, count);
    bool is_truncated = count && record->rest[count - 1] == WIRE_FRAME_TRUNCATED;
    stacks_write_sample(record->thread, record->time, stack, record->words[0], is_truncated);
    if (record->words[1])
        stacks_write_sample(record->thread, record->time,
                            stacks_with_marker(recording, stack, MARK_KERNEL), record->words[1],
                            is_truncated);
}

// Its time, which every record leaves, is all that it has to say.
static void play_exit(const struct played_record *record) {
    (void)record;
}

enum requirement {
    NEEDS_NOTHING,
    NEEDS_PROCESS,
    NEEDS_THREAD,
    NEEDS_HEAP,
};

struct player {
    record_player *play;
    uint8_t field_count;
    enum requirement needs;
};

static const struct player players[RECORD_TYPE_COUNT] = {
    [RECORD_PROCESS] = {play_process, 5, NEEDS_NOTHING},
    [RECORD_EXIT] = {play_exit, 0, NEEDS_PROCESS},
    [RECORD_THREAD] = {play_thread, 1, NEEDS_PROCESS},
    [RECORD_THREAD_NAME] = {play_thread_name, 0, NEEDS_THREAD},
    [RECORD_LOAD] = {play_load, 2, NEEDS_PROCESS},
    [RECORD_UNLOAD] = {play_unload, 2, NEEDS_PROCESS},
    [RECORD_CODE_COPY] = {play_code_copy, 4, NEEDS_PROCESS},
    [RECORD_ALIAS] = {play_alias, 3, NEEDS_PROCESS},
    [RECORD_SAMPLE] = {play_sample, 2, NEEDS_THREAD},
    [RECORD_ALLOCATE] = {memory_play_allocate, 4, NEEDS_HEAP},
    [RECORD_FREE] = {memory_play_free, 1, NEEDS_HEAP},
    [RECORD_RESIZE_BEGIN] = {memory_play_resize_begin, 1, NEEDS_HEAP},
    [RECORD_RESIZED] = {memory_play_resized, 4, NEEDS_HEAP},
    [RECORD_RESIZE_END] = {memory_play_resize_end, 1, NEEDS_HEAP},
    [RECORD_MAP] = {memory_play_map, 3, NEEDS_HEAP},
    [RECORD_UNMAP] = {memory_play_unmap, 2, NEEDS_HEAP},
    [RECORD_PROTECT] = {memory_play_protect, 3, NEEDS_HEAP},
    [RECORD_DISCARD] = {memory_play_discard, 2, NEEDS_HEAP},
    [RECORD_REMAP_BEGIN] = {memory_play_remap_begin, 3, NEEDS_HEAP},
    [RECORD_REMAPPED] = {memory_play_remapped, 2, NEEDS_HEAP},
    [RECORD_REMAP_FAILED] = {memory_play_remap_failed, 0, NEEDS_HEAP},
    [RECORD_NAME] = {scope_play_name, 1, NEEDS_THREAD},
    [RECORD_THREAD_EXIT] = {scope_play_thread_exit, 0, NEEDS_THREAD},
    [RECORD_TASK] = {scope_play_task, 1, NEEDS_THREAD},
    [RECORD_PAUSE] = {scope_play_pause, 1, NEEDS_THREAD},
    [RECORD_UNIT_BEGIN] = {scope_play_unit_begin, 1, NEEDS_THREAD},
    [RECORD_UNIT_TAG] = {scope_play_unit_tag, 2, NEEDS_THREAD},
    [RECORD_UNIT_BACKING] = {region_play_unit_backing, 1, NEEDS_THREAD},
    [RECORD_UNIT_END] = {scope_play_unit_end, 1, NEEDS_THREAD},
    [RECORD_UNIT_HANDLE] = {scope_play_unit_handle, 1, NEEDS_THREAD},
    [RECORD_UNIT_ENTER] = {scope_play_unit_enter, 1, NEEDS_THREAD},
    [RECORD_UNIT_LEAVE] = {scope_play_unit_leave, 1, NEEDS_THREAD},
    [RECORD_REGION_CREATE] = {region_play_create, 2, NEEDS_THREAD},
    [RECORD_REGION_ALLOCATE] = {region_play_allocate, 3, NEEDS_THREAD},
    [RECORD_REGION_BACKING] = {region_play_backing, 2, NEEDS_THREAD},
    [RECORD_REGION_DESTROY] = {region_play_destroy, 1, NEEDS_THREAD},
    [RECORD_REGION_MARK] = {region_play_mark, 2, NEEDS_THREAD},
    [RECORD_REGION_REWIND] = {region_play_rewind, 2, NEEDS_THREAD},
    [RECORD_BLOCK_ALLOCATE] = {region_play_allocate_block, 4, NEEDS_THREAD},
    [RECORD_BLOCK_FREE] = {region_play_free_block, 2, NEEDS_THREAD},
    [RECORD_COUNTER] = {runtime_play_counter, 2, NEEDS_THREAD},
    [RECORD_CODE] = {runtime_play_code, 3, NEEDS_THREAD},
    [RECORD_GC_BEGIN] = {runtime_play_gc_begin, 1, NEEDS_THREAD},
    [RECORD_GC_END] = {runtime_play_gc_end, 1, NEEDS_THREAD},
    [RECORD_SAFEPOINT] = {runtime_play_safepoint, 1, NEEDS_THREAD},
    [RECORD_DISPATCH] = {runtime_play_dispatch, 3, NEEDS_THREAD},
    [RECORD_CALLS] = {runtime_play_calls, 2, NEEDS_THREAD},
    [RECORD_CONVERT] = {runtime_play_convert, 4, NEEDS_THREAD},
    [RECORD_OBJECT_ALLOCATE] = {runtime_play_object_allocate, 4, NEEDS_THREAD},
    [RECORD_OBJECT_FREE] = {runtime_play_object_free, 1, NEEDS_THREAD},
    [RECORD_DISPATCH_PATTERN] = {repeat_play_dispatch_pattern, 3, NEEDS_THREAD},
    [RECORD_OBJECT_PATTERN] = {repeat_play_object_pattern, 4, NEEDS_THREAD},
    [RECORD_OBJECT_TYPE] = {repeat_play_object_type, 2, NEEDS_THREAD},
    [RECORD_OBJECT_BLOCK] = {repeat_play_object_block, 1, NEEDS_THREAD},
    [RECORD_SWEEP_BEGIN] = {sweep_play_begin, 0, NEEDS_THREAD},
    [RECORD_SWEEP] = {sweep_play, 3, NEEDS_THREAD},
    [RECORD_SWEEP_END] = {sweep_play_end, 0, NEEDS_THREAD},
    [RECORD_CODE_SOURCES] = {code_play_sources, 0, NEEDS_PROCESS},
    [RECORD_CODE_SYMBOL] = {code_play_symbol, 0, NEEDS_PROCESS},
    [RECORD_CODE_BYTES] = {code_play_bytes, 1, NEEDS_THREAD},
    [RECORD_CODE_OBJECT] = {code_play_object, 1, NEEDS_THREAD},
    [RECORD_CODE_NAMEABLE] = {code_play_nameable, 1, NEEDS_PROCESS},
    [RECORD_CODE_ANSWER] = {code_play_answer, 1, NEEDS_PROCESS},
    [RECORD_CODE_LAST_CALL] = {code_play_last_call, 0, NEEDS_PROCESS},
    [RECORD_CODE_FRAME] = {code_play_frame, 3, NEEDS_PROCESS},
    [RECORD_COMPILE_BEGIN] = {compile_play_begin, 1, NEEDS_THREAD},
    [RECORD_PHASE_BEGIN] = {compile_play_phase_begin, 1, NEEDS_THREAD},
    [RECORD_PHASE_END] = {compile_play_phase_end, 1, NEEDS_THREAD},
    [RECORD_SOURCE] = {compile_play_source, 1, NEEDS_THREAD},
    [RECORD_GC_KIND] = {compile_play_gc_kind, 1, NEEDS_THREAD},
    [RECORD_SITE] = {call_play_site, 2, NEEDS_THREAD},
    [RECORD_SITE_COUNTERS] = {call_play_counters, 2, NEEDS_THREAD},
    [RECORD_SCRIPT_ENTER] = {script_play_enter, 2, NEEDS_THREAD},
    [RECORD_SCRIPT_LEAVE] = {script_play_leave, 2, NEEDS_THREAD},
    [RECORD_SCRIPT_FIBER] = {script_play_fiber, 2, NEEDS_THREAD},
    [RECORD_SCRIPT_FORK] = {script_play_fork, 2, NEEDS_THREAD},
    [RECORD_SCRIPT_RESTART] = {script_play_restart, 2, NEEDS_THREAD},
    [RECORD_COPIES] = {copy_play_copies, 3, NEEDS_PROCESS},
    [RECORD_COPY] = {copy_play_copy, 0, NEEDS_PROCESS},
};

bool agent_records_play(struct link_ring *ring, const struct wire_record *header,
                        const uint64_t *words) {
    const struct player *player =
        &players[header->type < RECORD_TYPE_COUNT ? header->type : RECORD_WRAP];
    struct link *link = ring->slot->link;
    struct played_record record = {.ring = ring,
                                   .thread = ring->slot->thread,
                                   .process = link->process,
                                   .time =
                                       record_clock_time(&link->recording->clock, header->stamp),
                                   .small = header->small,
                                   .words = words,
                                   .rest = words + player->field_count,
                                   .rest_count = header->word_count - (size_t)player->field_count};
    if (!player->play || header->word_count < player->field_count ||
        (player->needs >= NEEDS_PROCESS && !record.process) ||
        (player->needs >= NEEDS_THREAD && !record.thread) ||
        (player->needs == NEEDS_HEAP &&
         !(link->recording->settings.flags & (WIRE_HEAP | WIRE_OBJECTS))))
        return false;
    if (record.process)
        process_seen_at(record.process, record.time);
    if (player->needs == NEEDS_HEAP) {
        change_writer_tick(record.process->ledger.changes, record.time);
    }
    player->play(&record);
    return true;
}
