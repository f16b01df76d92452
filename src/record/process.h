// One program image being recorded, and its threads.
//
// perf and the agent both report processes and threads, and either may be absent. Rows are written
// on first use, so the instant between a vfork and its exec leaves no unit behind.
#pragma once

#include "record/activity.h"
#include "record/agent/call_counts.h"
#include "record/code/address_space.h"
#include "record/memory/block_map.h"
#include "record/memory/mappings.h"
#include "record/open_units.h"
#include "record/recording.h"

struct thread {
    struct process *process;
    struct trace_thread row;
    uint32_t context, root_context; // now, and outside all scopes; zero until the row is written
    struct activities activities;
    uint32_t script_restarts; // see script_records.h
    bool has_agent;
    uint64_t stack_top;     // if the agent samples what perf cannot; else zero
    uint64_t perf_samples;  // since then
    uint32_t sampled_stack; // of its latest CPU sample
    ledger_index resizing;
    piece_array moving;
};

enum misuse {
    MISUSE_END_WITHOUT_BEGIN,
    MISUSE_LEFT_OPEN,
    MISUSE_THREAD_EXIT,
    MISUSE_ENDED_UNIT,
    MISUSE_UNKNOWN_REGION,
    MISUSE_UNKNOWN_MARK,
    MISUSE_UNKNOWN_BLOCK,
    MISUSE_BLOCK_IN_USE,
    MISUSE_BACKING,
    MISUSE_SIZE,
    MISUSE_COUNT
};

struct process_gaps {
    uint64_t misuse[MISUSE_COUNT];
    uint64_t truncated_samples, truncated_allocations, unmatched_frees, missed_frees;
};

// A count for each class, with the classes that have one.
struct class_tally {
    ARRAY(uint32_t) counts;
    ARRAY(ledger_index) classes;
};

// For sweep_records.h.
struct survival {
    struct class_tally dead, living;
    struct map young_blocks, swept_blocks; // objects from malloc, until their first collection ends
};

struct process {
    struct recording *recording;
    struct trace_process row;
    struct trace_unit unit; // its end is the latest time at which the process was known to live
    struct address_space code;
    ARRAY(struct thread *) threads;
    struct map threads_by_tid;
    struct process_gaps gaps;

    bool has_had_agent;
    uint32_t forker_pid, forker_tid; // if perf saw it forked from a process with an agent
    struct link *link;               // while the agent is connected
    bool has_unseen_blocks;          // it may free what was allocated before it was recorded
    struct ledger ledger;
    struct block_map blocks;
    struct mappings mappings;

    bool is_forked, has_had_scopes;
    uint64_t inherited_handles; // those up to this one are its parent's
    uint64_t pauses;
    struct open_units units;
    struct map regions; // by handle
    struct map tasks;   // the activities of those that are switched out
    struct map objects; // the class of each, by address
    struct survival survival;

    struct call_counts calls;
    struct instruction_counts *instructions; // or NULL

    struct process_watch {
        int statm, pagemap; // open on first use
        uint64_t resident, shared_bytes;
        struct wire_cpu_time cpu_time;
        bool is_unreachable; // by any sampler
        uint64_t next_page;
        ARRAY(struct address_range) refilled;
    } watch;
};

// `parent` may be NULL. The process starts with its parent's name.
struct process *process_create(struct recording *recording, uint32_t pid,
                               const struct process *parent, uint64_t time);
void process_destroy(struct process *process, enum trace_unit_state state);

// `arguments` are separated by NULs.
void process_set_command(struct process *process, const char *arguments, size_t size);

// Writes the rows of the process and its unit, if that is still to do.
void process_publish(struct process *process);

static inline void process_seen_at(struct process *process, uint64_t time) {
    if (time > process->unit.end)
        process->unit.end = time;
}

// The time for what is read from its memory now.
static inline uint64_t process_latest_time(const struct process *process) {
    uint64_t now = process->recording->merged_time;
    return process->link && now > process->unit.end ? now : process->unit.end;
}

static inline bool process_records_costs(const struct process *process, uint64_t time) {
    return !process->pauses && time >= process->recording->options->delay;
}

// Whether it was forked a moment before `time`, and has shown no sign of being more than a step on
// the way to an exec.
static inline bool process_may_be_spawning(const struct process *process, uint64_t time) {
    return process->forker_pid && !process->has_had_agent &&
           time - process->unit.start < 100 * 1000 * 1000;
}

static inline bool process_inherited(const struct process *process, uint64_t handle) {
    return handle - 1 < process->inherited_handles;
}

// The process has ended at the latest time it was seen, and what it holds was never freed.
void process_abandon_memory(struct process *process);
void process_write_gaps(struct process *process);

struct thread *process_add_thread(struct process *process, uint32_t tid);
struct thread *process_thread(struct process *process, uint32_t tid);
void thread_set_name(struct thread *thread, const char *name, size_t size);
uint32_t thread_publish(struct thread *thread);

static inline uint32_t thread_context(struct thread *thread) {
    return thread->context ? thread->context : thread_publish(thread);
}
