#include "record/attach.h"

#include "record/launch.h"
#include "record/monitor.h"
#include "record/perf/perf_records.h"
#include "record/processes.h"
#include "record/watchers.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <unistd.h>

#define NEEDS_AGENT "wick's agent, which is only in a program that wick starts"

// When the tree is swept again, in nanoseconds of the recording.
static const uint64_t LATE_SWEEPS[] = {0, 10000000, 100000000, 500000000};

enum {
    AGENTLESS_SOURCES = SOURCE_CPU | WATCHED_SOURCES
};

static bool check_options(const struct record_options *options, struct error *error) {
    const char *option = options->functions.count            ? "--scope or --unit"
                         : options->counted.count            ? "--instructions"
                         : options->sampler == SAMPLER_AGENT ? "--sampler agent"
                         : options->internals                ? "--internals"
                                                             : NULL;
    if (option)
        return error_set(error, "cannot use %s with -p: it needs " NEEDS_AGENT, option);
    unsigned missing = options->required_sources & ~(unsigned)AGENTLESS_SOURCES;
    return !missing || error_set(error, "cannot record %s with -p: it needs " NEEDS_AGENT,
                                 record_source_names[__builtin_ctz(missing)]);
}

// A main thread that has ended stays in /proc, without a program, while other threads run.
static void find_program(void *context, struct tree_thread thread) {
    struct attachment *attachment = context;
    if (attachment->program || thread.pid != attachment->pid)
        return;
    char link[64], path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/%u/exe", thread.pid);
    struct stat running, named;
    if (stat(link, &running) != 0)
        snprintf(link, sizeof link, "/proc/%u/exe", thread.tid);
    if (stat(link, &running) != 0) {
        attachment->is_refused |= errno == EACCES;
        return;
    }
    bool is_named = readlink(link, path, sizeof path - 1) > 0 && stat(path, &named) == 0 &&
                    named.st_dev == running.st_dev && named.st_ino == running.st_ino;
    attachment->program = allocate_copy(is_named ? path : link);
}

static bool refuse(uint32_t pid, struct error *error) {
    uint32_t owner = getuid();
    process_tree_status(pid, "Uid", &owner);
    return error_set(error, "cannot attach to process %u: %s", pid,
                     owner != getuid() ? "it is another user's; run wick as that user, or as root"
                     : getuid() ? "it is setuid, has capabilities or has made itself undumpable; "
                                  "run wick as root"
                                : "wick lacks CAP_SYS_PTRACE, or a security policy forbids it");
}

static bool check_process(struct attachment *attachment, struct error *error) {
    uint32_t pid = attachment->pid, leader;
    if (!process_tree_status(pid, "Tgid", &leader))
        return error_set(error, "cannot attach to process %u: there is no such process", pid);
    if (leader != pid)
        return error_set(error, "cannot attach to %u: it is a thread of process %u; use -p %u", pid,
                         leader, leader);
    if (pid == (uint32_t)getpid())
        return error_set(error, "cannot attach to process %u: it is wick itself", pid);
    process_tree_walk(pid, find_program, attachment);
    if (attachment->program)
        return true;
    return attachment->is_refused
               ? refuse(pid, error)
               : error_set(error, "cannot attach to process %u: it has ended, or is the kernel's",
                           pid);
}

bool attach_prepare(struct attachment *attachment, struct recording *recording,
                    struct error *error) {
    *attachment = (struct attachment){.recording = recording,
                                      .pid = (uint32_t)recording->options->pid,
                                      .signals = launch_catch_signals(NULL)};
    if (attachment->signals < 0)
        return error_set(error, "cannot wait for signals: %m");
    return check_options(recording->options, error) && check_process(attachment, error);
}

bool attach_open(struct attachment *attachment, struct error *error) {
    struct recording *recording = attachment->recording;
    struct perf *perf = recording->perf;
    if (perf->access == PERF_REFUSED)
        return error_set(error, "cannot attach to process %u: %s", attachment->pid,
                         perf->refusal.message);
    unsigned left_out = recording->options->sources & ~(unsigned)AGENTLESS_SOURCES;
    recording->settings.flags &= ~left_out;
    if (left_out)
        recording_note(recording, SOURCE_HEAP,
                       "no heap, scopes or runtime events: they need " NEEDS_AGENT);
    return attach_events_open(&attachment->events, perf, error) && perf_track(perf, error);
}

// /proc cuts its answers short when the thread that is asked ends, so the main one is preferred.
// The process is published once it has been read whole.
static void read_process(struct process *process, uint32_t other_tid) {
    uint32_t tid = process_tree_is_alive(process->row.pid) ? process->row.pid : other_tid;
    monitor_read_command(process, tid);
    other_users_look(&process->recording->users, tid);
    mapped_file_array files = {0};
    mapped_files_list(tid, &files);
    bool is_whole = process_tree_is_alive(tid);
    ARRAY_EACH (file, files)
        if (file->is_executable)
            perf_records_map(process, tid, file);
    mapped_files_clear(&files);
    if (is_whole)
        process_publish(process);
}

// Learns from /proc what perf would have reported, had it been there.
static void adopt(void *context, struct tree_thread found) {
    struct attachment *attachment = context;
    struct recording *recording = attachment->recording;
    if (map_get(&attachment->events.refused, found.pid) || !process_tree_is_alive(found.tid))
        return;
    struct process *process = processes_find(recording, found.pid);
    if (!process) {
        process = processes_start(recording, found.pid, found.parent_pid, recording->merged_time);
        monitor_skip_past(process);
    }
    // A child that was found late may have had its exec unseen.
    if (!process->row.id || (attachment->late_sweeps && found.tid == found.pid))
        read_process(process, found.tid);
    if (map_get(&process->threads_by_tid, found.tid))
        return;
    struct thread *thread = process_add_thread(process, found.tid);
    monitor_read_name(thread);
    watchers_thread_found(thread, recording->merged_time);
}

static void note_refusals(struct attachment *attachment) {
    MAP_EACH (entry, attachment->events.refused)
        recording_note(attachment->recording, 0,
                       "process %u is not recorded: it is another user's, or privileged",
                       (uint32_t)entry->key);
}

// The order leaves no gap: what changes after /proc was read is reported by perf.
bool attach_start(struct attachment *attachment, struct error *error) {
    struct recording *recording = attachment->recording;
    if (!attach_events_spread(&attachment->events, error))
        return false;
    if (map_get(&attachment->events.refused, attachment->pid))
        return refuse(attachment->pid, error);
    perf_connect(recording->perf, true);
    process_tree_walk(attachment->pid, adopt, attachment);
    const struct process *root = processes_find(recording, attachment->pid);
    if (!root)
        return error_set(error, "cannot attach to process %u: it has ended", attachment->pid);
    char *command = allocate_copy(trace_writer_text(recording->writer, root->unit.name));
    trace_writer_property(recording->writer, PROPERTY_COMMAND, command, 0);
    free(command);
    trace_writer_property(recording->writer, PROPERTY_ATTACHED, "", attachment->pid);
    note_refusals(attachment);
    perf_connect(recording->perf, false);
    return true;
}

void attach_look(struct attachment *attachment) {
    struct attach_events *events = &attachment->events;
    attach_events_read_seals(events);
    // Only now has the merge passed their forks.
    ARRAY_EACH (thread, events->found)
        adopt(attachment, *thread);
    events->found.count = 0;
    if (attachment->late_sweeps == COUNT_OF(LATE_SWEEPS)) {
        attach_events_close(events);
    } else if (attachment->recording->merged_time >= LATE_SWEEPS[attachment->late_sweeps]) {
        attachment->late_sweeps++;
        struct error error;
        if (!attach_events_sweep(events, &error))
            recording_note(attachment->recording, 0, "%s", error.message);
        note_refusals(attachment);
    }
}

bool attach_was_interrupted(struct attachment *attachment) {
    struct signalfd_siginfo received;
    while (read(attachment->signals, &received, sizeof received) == sizeof received) {
        struct sigaction action;
        // A blocked signal arrives even if it is ignored, as SIGHUP is under nohup.
        bool is_shielded = received.ssi_signo == SIGHUP && sigaction(SIGHUP, NULL, &action) == 0 &&
                           action.sa_handler == SIG_IGN;
        if (received.ssi_signo != SIGCHLD && !is_shielded)
            return true;
    }
    return false;
}

bool attach_has_ended(const struct attachment *attachment) {
    const struct pid_entry *entry = map_get_pointer(&attachment->recording->pids, attachment->pid);
    return !entry || entry->dead_in;
}

void attach_close(struct attachment *attachment) {
    attach_events_close(&attachment->events);
    close(attachment->signals);
    free(attachment->program);
}
