#include "record/perf/perf_records.h"

#include "record/code/jits.h"
#include "record/monitor.h"
#include "record/processes.h"
#include "record/watchers.h"

#include <sys/sysmacros.h>

// How all records start that name a thread.
struct task_record {
    struct perf_event_header header;
    uint32_t pid, tid;
};

struct sample_record {
    struct perf_event_header header;
    uint64_t id;
    uint32_t pid, tid;
    uint64_t time;
    uint64_t words[];
};

// How every other record ends.
struct trailer {
    uint32_t pid, tid;
    uint64_t time, id;
};

struct mmap_record {
    struct task_record task;
    uint64_t start, length, offset;
    uint32_t major, minor;
    uint64_t inode, generation;
    uint32_t protection, flags;
    char path[];
};

struct name_record {
    struct task_record task;
    char name[];
};

struct fork_record {
    struct perf_event_header header;
    uint32_t pid, parent_pid, tid, parent_tid;
};

struct lost_record {
    struct perf_event_header header;
    uint64_t id, count;
};

static struct trailer identify(const struct perf_event_header *record) {
    const struct sample_record *sample = (const struct sample_record *)record;
    return record->type == PERF_RECORD_SAMPLE
               ? (struct trailer){sample->pid, sample->tid, sample->time, sample->id}
               : ((const struct trailer *)((const char *)record + record->size))[-1];
}

uint32_t perf_record_tid(const struct perf_event_header *record) {
    return identify(record).tid;
}

struct perf_fork perf_record_fork(const struct perf_event_header *record) {
    const struct fork_record *fork = (const struct fork_record *)record;
    return (struct perf_fork){fork->parent_tid, fork->tid, identify(record).time};
}

uint64_t perf_record_time(const struct record_clock *clock,
                          const struct perf_event_header *record) {
    uint64_t time = identify(record).time;
    return time > clock->start.monotonic ? time - clock->start.monotonic : 0;
}

static void play_to_listener(const struct perf_ring *ring, const struct perf_event_header *record,
                             uint64_t time) {
    struct perf *perf = ring->rings->perf;
    struct trailer identity = identify(record);
    struct perf_listener *listener = map_get_pointer(&perf->listeners_by_id, identity.id);
    struct process *process = processes_find(perf->recording, identity.pid);
    if (!listener || !process)
        return;
    struct perf_sample sample = {.thread = process_thread(process, identity.tid),
                                 .time = time,
                                 .cpu = ring->cpu,
                                 .misc = record->misc};
    if (record->type == PERF_RECORD_SWITCH && listener->on_switch) {
        listener->on_switch(listener, &sample);
    } else if (record->type == PERF_RECORD_SAMPLE && listener->on_sample) {
        perf_sample_parse(&sample, &listener->attributes,
                          ((const struct sample_record *)record)->words);
        listener->on_sample(listener, &sample);
    }
}

void perf_records_map(struct process *process, uint32_t tid, const struct mapped_file *file) {
    struct recording *recording = process->recording;
    struct code_range range = {.start = file->start, .end = file->end};
    struct module *module = recording->options->pid
                                ? mapped_files_module(recording, tid, file)
                                : modules_add_path(&recording->modules, file->path);
    uint64_t address;
    if (module && image_address_of_offset(module->image, file->offset, &address)) {
        range.module = module;
        range.bias = file->start - address;
    }
    address_space_set(&process->code, range);
}

// Once the agent is there it reports modules itself, from open files rather than by path.
static void play_mmap(struct recording *recording, const struct mmap_record *record) {
    struct process *process = processes_find(recording, record->task.pid);
    if (process)
        jits_notice_mapping(process->code.jits, record->path);
    struct mapped_file file = {.start = record->start,
                               .end = record->start + record->length,
                               .offset = record->offset,
                               .device = makedev(record->major, record->minor),
                               .inode = record->inode,
                               .is_executable = true,
                               .path = record->path};
    if (process && !process->link)
        perf_records_map(process, record->task.tid, &file);
}

static void play_name(struct recording *recording, const struct name_record *record,
                      uint64_t time) {
    struct process *process = processes_find(recording, record->task.pid);
    if (record->task.header.misc & PERF_RECORD_MISC_COMM_EXEC) {
        process = processes_start(recording, record->task.pid, 0, time);
        process_set_command(process, record->name, strlen(record->name));
        monitor_read_command(process, record->task.pid);
    }
    if (process)
        thread_set_name(process_thread(process, record->task.tid), record->name,
                        strlen(record->name));
}

static void play_fork(struct recording *recording, const struct fork_record *record,
                      uint64_t time) {
    struct process *parent = processes_find(recording, record->parent_pid), *process = parent;
    const struct process *known = processes_find(recording, record->pid);
    // What started while wick was attaching may be known from /proc.
    if (!parent ||
        (!time && recording->options->pid && known && map_get(&known->threads_by_tid, record->tid)))
        return;
    if (record->pid != record->parent_pid) {
        process = processes_start(recording, record->pid, record->parent_pid, time);
        address_space_copy(&process->code, &parent->code);
        jits_inherit(process->code.jits, parent->code.jits);
        if (parent->link) {
            process->forker_pid = record->parent_pid;
            process->forker_tid = record->parent_tid;
        }
    }
    trace_string name = process_thread(parent, record->parent_tid)->row.name;
    struct thread *thread = process_add_thread(process, record->tid);
    thread->row.name = name;
    watchers_thread_started(thread, process_thread(parent, record->parent_tid), time);
}

static void play_exit(struct recording *recording, const struct fork_record *record,
                      uint64_t time) {
    struct process *process = processes_find(recording, record->pid);
    if (!process)
        return;
    process_seen_at(process, time);
    watchers_thread_ended(process_thread(process, record->tid), time);
}

void perf_records_lose(struct perf_rings *rings, uint64_t count) {
    if (rings->is_spare)
        return;
    rings->reported_lost += count;
    recording_gap(rings->perf->recording, GAP_LOST, rings->source, 0, &count);
    ARRAY_EACH (listener, rings->perf->listeners)
        if ((*listener)->source == rings->source && (*listener)->on_lost)
            (*listener)->on_lost(*listener);
}

// An attached recording starts once every thread has its events, and hears each thread once.
static bool is_wanted(struct perf_ring *ring, const struct perf_event_header *record,
                      uint64_t time) {
    struct perf *perf = ring->rings->perf;
    if (!perf->has_twins || record->type == PERF_RECORD_LOST)
        return true;
    if (!time && ring->rings->source)
        return false;
    struct trailer identity = identify(record);
    return perf_twins_keep(
        &perf->twins, &ring->twin, ring->cpu, map_get_pointer(&perf->listeners_by_id, identity.id),
        (struct twin_record){record->type, identity.tid, identity.time, identity.id});
}

void perf_records_play(struct perf_ring *ring, const struct perf_event_header *record) {
    struct recording *recording = ring->rings->perf->recording;
    uint64_t time = perf_record_time(&recording->clock, record);
    if (!is_wanted(ring, record, time))
        return;
    if (record->type == PERF_RECORD_SAMPLE || record->type == PERF_RECORD_SWITCH)
        play_to_listener(ring, record, time);
    else if (record->type == PERF_RECORD_MMAP2)
        play_mmap(recording, (const struct mmap_record *)record);
    else if (record->type == PERF_RECORD_EXIT)
        play_exit(recording, (const struct fork_record *)record, time);
    else if (record->type == PERF_RECORD_COMM)
        play_name(recording, (const struct name_record *)record, time);
    else if (record->type == PERF_RECORD_FORK)
        play_fork(recording, (const struct fork_record *)record, time);
    else if (record->type == PERF_RECORD_LOST)
        perf_records_lose(ring->rings, ((const struct lost_record *)record)->count);
    else if (record->type == PERF_RECORD_THROTTLE)
        recording_note(recording, ring->rings->source,
                       "the kernel held back %ssamples: lower --frequency",
                       ring->rings->source == SOURCE_CPU ? "CPU " : "");
}
