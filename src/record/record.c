#include "record/record.h"

#include "base/output_file.h"
#include "base/progress.h"
#include "base/quantity.h"
#include "record/agent/script_records.h"
#include "record/drain.h"
#include "record/instructions/copy_report.h"
#include "record/perf/cpu_sampler.h"
#include "record/probes/uprobe_group.h"
#include "record/processes.h"
#include "record/watchers.h"

#include <malloc.h>
#include <sys/resource.h>
#include <time.h>

enum {
    CALIBRATION_NS = 5 * 1000 * 1000,
    HEAP_STEP = 64 << 20, // the most that glibc gives a thread's heap
};

struct session {
    struct recording recording;
    struct launch launch;
    struct attachment attachment; // in its place, with -p
    struct output_file output;
    struct agents agents;
    struct perf_listener sampler;
};

static bool choose_sources(struct session *session, struct error *error) {
    struct recording *recording = &session->recording;
    const struct record_options *options = recording->options;
    const struct launch *launch = &session->launch;
    bool has_perf = options->sources & SOURCE_CPU && options->sampler != SAMPLER_AGENT &&
                    cpu_sampler_open(&session->sampler, recording->perf, error);
    if (options->sources & SOURCE_CPU && options->sampler == SAMPLER_PERF && !has_perf)
        return false;
    unsigned reachable =
        launch->kind == PROGRAM_PRIVILEGED ? 0 : WATCHED_SOURCES | (has_perf ? SOURCE_CPU : 0);
    unsigned missing = launch->kind == PROGRAM_DYNAMIC ? 0 : options->required_sources & ~reachable;
    return !missing || error_set(error, "cannot record %s in %s: %s%s",
                                 record_source_names[__builtin_ctz(missing)], launch->program,
                                 agents_obstacle(launch->kind),
                                 missing & SOURCE_CPU ? ", and perf cannot sample it" : "");
}

// The recorder keeps a few descriptors for each live process. The program keeps its own limit.
static void raise_descriptor_limit(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

// Time zero is when the program starts, not when wick did.
static void start_clock(struct recording *recording) {
    struct record_clock *clock = &recording->clock;
    if (recording->options->delay) // the agent must know that moment's stamp in advance
        nanosleep(&(struct timespec){.tv_nsec = CALIBRATION_NS}, NULL);
    record_clock_update(clock);
    clock->start = clock->latest;
    if (recording->options->delay)
        recording->settings.first_stamp = record_clock_stamp(clock, recording->options->delay);
}

// What a launch and an attachment share. `agent` is NULL for the latter.
static bool open_recording(struct session *session, const char *agent, pid_t pid,
                           struct error *error) {
    struct recording *recording = &session->recording;
    const struct record_options *options = recording->options;
    raise_descriptor_limit();
    uprobe_group_sweep();
    // Otherwise the naming thread's heap grows by a system call for each page.
    mallopt(M_TOP_PAD, HEAP_STEP);
    if (!output_file_open_private(&session->output, options->output, error) ||
        !(recording->writer =
              trace_writer_create(fileno(session->output.stream), options->output, error)))
        return false;
    modules_create(&recording->modules, recording->writer, agent, options->debuginfod);
    recording->unwinder = perf_unwinder_create();
    recording->perf = perf_create(recording, pid);
    recording->settings.flags = options->sources | (options->internals ? WIRE_INTERNALS : 0) |
                                (options->functions.count ? WIRE_FUNCTIONS : 0) |
                                (options->keeps_runtime_options ? WIRE_KEEP_OPTIONS : 0) |
                                (recording->clock.uses_tsc ? WIRE_TSC : 0);
    recording->settings.period_ns = 1000000000 / options->frequency;
    return true;
}

static bool start_program(struct session *session, struct error *error) {
    struct recording *recording = &session->recording;
    const struct record_options *options = recording->options;
    struct launch *launch = &session->launch;
    if (!launch_prepare(launch, options->command[0], error) ||
        !launch_fork(launch, options->command, error))
        return false;
    recording->program = launch->program;
    if (!open_recording(session, launch->agent, launch->pid, error) ||
        !agents_open(&session->agents, recording, error) || !choose_sources(session, error))
        return false;
    recording_describe(recording);
    if (options->counted.count)
        recording->copies = copy_catalog_create(recording);
    if (!watchers_open(recording, error) || !trace_writer_flush(recording->writer, 0, error))
        return false;
    start_clock(recording);
    if (!launch_release(launch, &recording->settings, error))
        return false;
    processes_watch(recording, (uint32_t)launch->pid);
    if (launch->kind != PROGRAM_DYNAMIC)
        agents_note_unfollowed(&session->agents, (uint32_t)launch->pid,
                               recording->clock.start.stamp, launch->program, launch->kind);
    return true;
}

static bool start_attached(struct session *session, struct error *error) {
    struct recording *recording = &session->recording;
    const struct record_options *options = recording->options;
    struct attachment *attachment = &session->attachment;
    if (!attach_prepare(attachment, recording, error))
        return false;
    recording->program = attachment->program;
    if (!open_recording(session, NULL, (pid_t)options->pid, error) ||
        !attach_open(attachment, error) ||
        (options->sources & SOURCE_CPU &&
         !cpu_sampler_open(&session->sampler, recording->perf, error)))
        return false;
    recording_describe(recording);
    if (!watchers_open(recording, error) || !attach_start(attachment, error) ||
        !trace_writer_flush(recording->writer, 0, error))
        return false;
    start_clock(recording);
    char *line = allocate_format("recording process %u; Ctrl-C stops wick and leaves it running",
                                 attachment->pid);
    options->say(line);
    free(line);
    return true;
}

static void describe_end(struct session *session, enum drain_end end, size_t still_running) {
    struct recording *recording = &session->recording;
    struct trace_writer *writer = recording->writer;
    trace_writer_property(writer, PROPERTY_CLOCK, recording->clock.uses_tsc ? "tsc" : "monotonic",
                          (uint64_t)(recording->clock.nanoseconds_per_stamp * 1000));
    bool is_attached = recording->options->pid;
    if (end == DRAIN_SIZE_REACHED || (end == DRAIN_DURATION_REACHED && !is_attached)) {
        recording_note(recording, 0,
                       "the recording stopped at %s, on reaching %s, and the program ran on",
                       quantity_format_moment(recording->merged_time).text,
                       end == DRAIN_SIZE_REACHED ? "--max-size" : "--duration");
        return;
    }
    if (!is_attached)
        trace_writer_property(writer, PROPERTY_EXIT_STATUS, "",
                              (uint64_t)session->launch.exit_status);
    if (!is_attached && !recording->options->delay)
        trace_writer_property(writer, PROPERTY_CPU_TIME, "", session->launch.cpu_time);
    if (recording->merged_time < recording->options->delay)
        recording_note(recording, 0, "nothing was recorded: %s before --delay was over",
                       end == DRAIN_INTERRUPTED ? "wick was stopped" : "the program ended");
    if (still_running && end == DRAIN_PROGRAM_ENDED)
        recording_note(recording, 0,
                       "%zu %s still running when the program ended, and recorded only until then",
                       still_running, still_running == 1 ? "process was" : "processes were");
}

// Lets go of the program first, so that it does not wait for the names to be read.
static bool finish(struct session *session, enum drain_end end, struct error *error) {
    struct recording *recording = &session->recording;
    attach_events_close(&session->attachment.events);
    perf_close(recording->perf);
    recording->perf = NULL;
    function_requests_report(&session->agents.functions, recording);
    agents_close(&session->agents);
    size_t still_running = processes_finish(recording);
    watchers_close(recording);
    if (end == DRAIN_WRITE_FAILED) {
        struct error cause = *error;
        return error_set(error, "%s; the recording stops at about %s", cause.message,
                         quantity_format_moment(recording->merged_time).text);
    }
    script_records_report(recording);
    if (recording->copies)
        copy_report(recording->copies);
    describe_end(session, end, still_running);
    recording_say_runtime_options(recording);
    ARRAY_EACH (note, recording->notes.texts)
        recording->options->say(*note);
    event_sums_write(&recording->sums, recording->writer);
    kept_code_write(recording);
    naming_exchange(recording->modules.naming, recording->writer, true);
    return trace_writer_finish(recording->writer, recording->merged_time, error) &&
           (!*recording->failure.message || error_set(error, "%s", recording->failure.message));
}

static void release(struct session *session) {
    struct recording *recording = &session->recording;
    perf_close(recording->perf);
    recording->perf = NULL;
    processes_finish(recording);
    watchers_close(recording);
    agents_close(&session->agents);
    copy_catalog_destroy(recording->copies);
    if (recording->writer)
        modules_destroy(&recording->modules);
    recording_clear(recording);
    trace_writer_destroy(recording->writer);
    output_file_discard(&session->output);
    if (recording->options->pid)
        attach_close(&session->attachment);
    else
        launch_close(&session->launch);
}

bool record_run(const struct record_options *options, struct record_result *result,
                struct error *error) {
    *result = (struct record_result){0};
    struct session session = {.recording = {.options = options, .totals = result, .round = 1},
                              .agents.socket = -1};
    record_clock_start(&session.recording.clock);
    struct drain_target target = options->pid
                                     ? (struct drain_target){.attachment = &session.attachment}
                                     : (struct drain_target){.launch = &session.launch};
    bool is_recorded = result->has_run =
        (target.launch ? start_program : start_attached)(&session, error);
    if (result->has_run) {
        // Only now, so that a failed start leaves the previous recording, and no later, so that a
        // killed recorder leaves its own under the expected name.
        is_recorded = output_file_put_in_place(&session.output, error);
        enum drain_end end = drain_run(&session.recording, target, &session.agents, error);
        // A program that runs on may be using the terminal.
        if (end == DRAIN_PROGRAM_ENDED || !target.launch)
            progress_start("naming the code");
        is_recorded = finish(&session, end, error) && is_recorded;
        progress_stop();
        result->size = trace_writer_size(session.recording.writer);
        if (target.launch)
            launch_wait(&session.launch);
    }
    if (is_recorded && options->embeds_sources) {
        is_recorded = embed_sources(&session.output, &session.recording.users, options->max_size,
                                    &result->embedding, error);
        result->size = result->embedding.size;
    }
    result->exit_status = session.launch.exit_status;
    release(&session);
    return is_recorded;
}
