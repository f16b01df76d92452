#include "record/monitor.h"

#include "record/proc_files.h"
#include "record/processes.h"
#include "record/stacks.h"

#include <time.h>
#include <unistd.h>

enum {
    PAGES_PER_READ = 2048,
    PAGES_PER_LOOK = 16 * PAGES_PER_READ,
    PAGE_IS_IN_USE_SHIFT = 62, // the top two bits of a pagemap entry: present, or swapped
    // The kinds of a process's CPU clock, as the scheduler tick counts them.
    CLOCK_ALL_TICKS = 0,
    CLOCK_USER_TICKS = 1,
};

void monitor_read_command(struct process *process, uint32_t tid) {
    char arguments[WIRE_MAX_COMMAND + 1];
    size_t size = proc_read(tid, "cmdline", arguments, sizeof arguments);
    if (size)
        process_set_command(process, arguments, size);
}

void monitor_read_name(struct thread *thread) {
    char name[64];
    size_t size = proc_read(thread->row.tid, "comm", name, sizeof name);
    if (size)
        thread_set_name(thread, name, size - 1); // less the line break
}

static void look_at_pages(struct process_watch *watch, uint64_t start, size_t count) {
    uint64_t entries[PAGES_PER_READ];
    ssize_t size = pread(watch->pagemap, entries, count * sizeof *entries,
                         (off_t)(start / WIRE_PAGE * sizeof *entries));
    for (ssize_t index = 0; index < size / (ssize_t)sizeof *entries; index++, start += WIRE_PAGE) {
        if (!(entries[index] >> PAGE_IS_IN_USE_SHIFT))
            continue;
        struct address_range *last =
            watch->refilled.count ? &watch->refilled.items[watch->refilled.count - 1] : NULL;
        if (last && last->start + last->length == start)
            last->length += WIRE_PAGE;
        else
            ARRAY_PUSH(watch->refilled, {start, WIRE_PAGE});
    }
}

// Goes on from where the last look ran out of its budget.
static void look_at_discarded(struct process *process) {
    struct process_watch *watch = &process->watch;
    if (watch->pagemap < 0)
        watch->pagemap = proc_open(process->row.pid, "pagemap");
    if (watch->pagemap < 0)
        return;
    size_t spent = 0;
    ARRAY_EACH (piece, process->mappings.pieces) {
        if (piece->state != PIECE_DISCARDED)
            continue;
        if (watch->next_page < piece->start)
            watch->next_page = piece->start;
        while (watch->next_page < piece->end) {
            if (spent >= PAGES_PER_LOOK)
                return;
            size_t count = (piece->end - watch->next_page) / WIRE_PAGE;
            count = count < PAGES_PER_READ ? count : PAGES_PER_READ;
            look_at_pages(watch, watch->next_page, count);
            watch->next_page += count * WIRE_PAGE;
            spent += count + PAGES_PER_READ / 16; // a call costs about as much as that many pages
        }
    }
    watch->next_page = 0;
}

void monitor_look(struct recording *recording) {
    PROCESSES_EACH (process, recording)
        if (process->mappings.has_discarded)
            look_at_discarded(process);
}

static void record_refilled(struct process *process) {
    struct recording *recording = process->recording;
    change_writer_tick(trace_writer_changes(recording->writer), recording->merged_time);
    ARRAY_EACH (range, process->watch.refilled)
        mappings_refill(&process->mappings, *range, recording->round);
    process->watch.refilled.count = 0;
}

static void record_resident(struct process *process) {
    struct process_watch *watch = &process->watch;
    if (watch->statm < 0)
        watch->statm = proc_open(process->row.pid, "statm");
    char text[128] = "", *second;
    if (watch->statm < 0 || pread(watch->statm, text, sizeof text - 1, 0) <= 0 ||
        !strtoull(text, &second, 10))
        return;
    uint64_t resident = strtoull(second, NULL, 10) * WIRE_PAGE;
    resident -= watch->shared_bytes < resident ? watch->shared_bytes & -(uint64_t)WIRE_PAGE : 0;
    if (resident == watch->resident)
        return;
    watch->resident = resident;
    struct trace_event event = {.time = process->recording->merged_time,
                                .context =
                                    thread_context(process_thread(process, process->row.pid)),
                                .weight = resident};
    trace_writer_event(process->recording->writer, process->recording->resident_kind, &event);
}

static bool read_cpu_clock(const struct process *process, unsigned kind, uint64_t *nanoseconds) {
    struct timespec time;
    if (clock_gettime((clockid_t)(~process->row.pid << 3 | kind), &time) != 0)
        return false;
    *nanoseconds = (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
    return true;
}

static uint64_t advance(uint64_t *known, uint64_t now) {
    uint64_t gained = now > *known ? now - *known : 0;
    *known += gained;
    return gained;
}

void monitor_skip_past(struct process *process) {
    uint64_t user, all;
    if (read_cpu_clock(process, CLOCK_USER_TICKS, &user) &&
        read_cpu_clock(process, CLOCK_ALL_TICKS, &all))
        process->watch.cpu_time = (struct wire_cpu_time){.user = user, .kernel = all - user};
}

static const uint64_t START_UP_LIMIT = 100UL * 1000 * 1000;

// A program that has no agent yet may be about to get one, which then reports its start-up itself.
static bool is_without_agent(const struct process *process) {
    return process->watch.is_unreachable || process->recording->options->pid ||
           (!process->has_had_agent && process->unit.end - process->unit.start > START_UP_LIMIT);
}

// On a busy machine the loader may take any time to start the agent, but not much of the CPU's.
static bool may_be_linking(const struct process *process, uint64_t cpu_time) {
    if (cpu_time > START_UP_LIMIT || process->watch.is_unreachable ||
        process->recording->options->pid)
        return false;
    ARRAY_EACH (range, process->code.ranges)
        if (range->module && range->module->is_loader)
            return true;
    return false;
}

static void record_unsampled_time(struct process *process) {
    struct recording *recording = process->recording;
    uint64_t user, all;
    if (!read_cpu_clock(process, CLOCK_USER_TICKS, &user) ||
        !read_cpu_clock(process, CLOCK_ALL_TICKS, &all))
        return;
    bool is_unreachable = process->watch.is_unreachable;
    if (!process->has_had_agent && (!is_without_agent(process) || may_be_linking(process, all)))
        return;
    uint64_t user_time = advance(&process->watch.cpu_time.user, user);
    uint64_t kernel_time = advance(&process->watch.cpu_time.kernel, all - user);
    if (!is_without_agent(process) ||
        (!is_unreachable && recording->settings.flags & WIRE_PERF_KERNEL))
        return;
    uint64_t weight = kernel_time + (is_unreachable ? user_time : 0);
    stacks_write_sample(
        process_thread(process, process->row.pid), recording->merged_time,
        stacks_with_marker(recording, 0, is_unreachable ? MARK_NOT_SAMPLED : MARK_KERNEL), weight,
        false);
}

void monitor_record(struct recording *recording) {
    PROCESSES_EACH (process, recording) {
        if (recording->options->embeds_sources)
            other_users_look(&recording->users, process->row.pid);
        if (process->watch.refilled.count)
            record_refilled(process);
        if (recording->resident_kind && recording->merged_time >= recording->options->delay &&
            (process->link || is_without_agent(process)))
            record_resident(process);
        if (recording->cpu_kind)
            record_unsampled_time(process);
    }
}
