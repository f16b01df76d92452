#include "record/perf_records.h"

#include "record/monitor.h"
#include "record/perf_unwinder.h"
#include "record/processes.h"
#include "record/stacks.h"

enum {
    SPAWN_NS = 100 * 1000 * 1000
};

// How all records start that name a thread.
struct task_record {
    struct perf_event_header header;
    uint32_t pid, tid;
};

struct sample_record {
    struct task_record task;
    uint64_t time, kernel_frame_count;
    uint64_t words[]; // the kernel's frames, then the registers, then the stack
};

struct mmap_record {
    struct task_record task;
    uint64_t start, length, offset;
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

uint64_t perf_record_time(const struct record_clock *clock,
                          const struct perf_event_header *record) {
    uint64_t time = record->type == PERF_RECORD_SAMPLE
                        ? ((const struct sample_record *)record)->time
                        : ((const uint64_t *)record)[record->size / 8 - 1];
    return time - clock->start.monotonic;
}

// False if the sample has no user side, as when the process has already given up its memory.
static bool read_stack_copy(const uint64_t *words, struct stack_copy *copy) {
    static const uint8_t order[CFI_REGISTER_COUNT] = {
        CFI_RAX,    CFI_RBX, CFI_RCX,     CFI_RDX,     CFI_RSI,    CFI_RDI,
        CFI_RBP,    CFI_RSP, CFI_RIP,     CFI_R8,      CFI_R8 + 1, CFI_R8 + 2,
        CFI_R8 + 3, CFI_R12, CFI_R12 + 1, CFI_R12 + 2, CFI_R12 + 3};
    if (*words++ != PERF_SAMPLE_REGS_ABI_64)
        return false;
    for (size_t index = 0; index < CFI_REGISTER_COUNT; index++)
        copy->registers.values[order[index]] = *words++;
    uint64_t room = *words++;
    copy->bytes = (const char *)words;
    copy->size = room ? words[room / sizeof *words] : 0;
    return copy->size;
}

static uint32_t add_kernel_frames(struct recording *recording, uint32_t stack,
                                  const struct sample_record *sample) {
    for (size_t index = sample->kernel_frame_count; index--;) {
        uint64_t address = sample->words[index];
        if (address >= PERF_CONTEXT_MAX)
            continue;
        bool is_caller = index && sample->words[index - 1] < PERF_CONTEXT_MAX;
        uint32_t location =
            modules_location(&recording->modules, recording->modules.kernel, address - is_caller);
        stack = trace_writer_stack(recording->writer, stack, location);
    }
    return stack;
}

// A child of vfork or posix_spawn lives for an instant on its parent's stack, and then execs. That
// instant is the parent's work, and would otherwise be listed as a unit.
static struct thread *thread_to_charge(struct process *process, uint32_t tid, uint64_t time) {
    struct process *forker = processes_find(process->recording, process->forker_pid);
    bool is_spawning = forker && !process->has_had_agent && time - process->unit.start < SPAWN_NS;
    return is_spawning ? process_thread(forker, process->forker_tid) : process_thread(process, tid);
}

static void play_sample(struct perf *perf, struct process *process,
                        const struct sample_record *sample, uint64_t time) {
    struct recording *recording = perf->recording;
    struct thread *thread = process_thread(process, sample->task.tid);
    struct stack_copy copy;
    uint32_t stack = 0;
    bool is_truncated = false;
    if ((thread->stack_top && thread->perf_samples++ < WIRE_YOUNG_PERIODS) ||
        time < recording->options->delay)
        return;
    if (read_stack_copy(sample->words + sample->kernel_frame_count, &copy)) {
        if (thread->stack_top && wire_is_deep(thread->stack_top, copy.registers.values[CFI_RSP],
                                              recording->settings.perf_stack_size))
            return;
        const uint64_t *frames;
        size_t count = perf_unwinder_run(perf->unwinder, &process->code, &copy, &frames);
        is_truncated = frames[count - 1] == WIRE_FRAME_TRUNCATED;
        stack = stacks_of_sample(process, frames, count);
    }
    stack = add_kernel_frames(recording, stack, sample);
    stacks_write_sample(thread_to_charge(process, sample->task.tid, time), time,
                        stack ? stack : stacks_with_marker(recording, 0, MARK_UNKNOWN),
                        recording->settings.period_ns, is_truncated);
}

// Once the agent is there it reports modules itself, from open files rather than by path.
static void play_mmap(struct process *process, const struct mmap_record *record) {
    if (process->link)
        return;
    struct code_range range = {.start = record->start, .end = record->start + record->length};
    struct module *module = modules_add_path(&process->recording->modules, record->path);
    uint64_t address;
    if (module && image_address_of_offset(module->image, record->offset, &address)) {
        range.module = module;
        range.bias = record->start - address;
    }
    address_space_set(&process->code, range);
}

static void play_name(struct recording *recording, struct process *process,
                      const struct name_record *record, uint64_t time) {
    if (record->task.header.misc & PERF_RECORD_MISC_COMM_EXEC) {
        process = processes_start(recording, record->task.pid, 0, time);
        process_set_command(process, record->name, strlen(record->name));
        monitor_read_command(process);
    }
    if (process)
        thread_set_name(process_thread(process, record->task.tid), record->name,
                        strlen(record->name));
}

static void play_fork(struct recording *recording, const struct fork_record *record,
                      uint64_t time) {
    struct process *parent = processes_find(recording, record->parent_pid), *process = parent;
    if (!parent)
        return;
    if (record->pid != record->parent_pid) {
        process = processes_start(recording, record->pid, record->parent_pid, time);
        address_space_copy(&process->code, &parent->code);
        if (parent->link) {
            process->forker_pid = record->parent_pid;
            process->forker_tid = record->parent_tid;
        }
    }
    trace_string name = process_thread(parent, record->parent_tid)->row.name;
    process_add_thread(process, record->tid)->row.name = name;
}

static void play_lost(struct perf *perf, const struct lost_record *record) {
    perf->reported_lost += record->count;
    recording_gap(perf->recording, GAP_LOST, SOURCE_CPU, 0, &(uint64_t){record->count});
}

void perf_records_play(struct perf *perf, const struct perf_event_header *record) {
    struct recording *recording = perf->recording;
    uint64_t time = perf_record_time(&recording->clock, record);
    struct process *process = processes_find(recording, ((const struct task_record *)record)->pid);
    if (record->type == PERF_RECORD_SAMPLE && process)
        play_sample(perf, process, (const struct sample_record *)record, time);
    else if (record->type == PERF_RECORD_MMAP && process)
        play_mmap(process, (const struct mmap_record *)record);
    else if (record->type == PERF_RECORD_EXIT && process)
        process_seen_at(process, time);
    else if (record->type == PERF_RECORD_COMM)
        play_name(recording, process, (const struct name_record *)record, time);
    else if (record->type == PERF_RECORD_FORK)
        play_fork(recording, (const struct fork_record *)record, time);
    else if (record->type == PERF_RECORD_LOST)
        play_lost(perf, (const struct lost_record *)record);
    else if (record->type == PERF_RECORD_THROTTLE)
        recording_note(recording, SOURCE_CPU,
                       "the kernel held back CPU samples: lower --frequency");
}
