#include "record/kernel/io.h"

#include "base/text.h"
#include "record/kernel/io_effects.h"
#include "record/kernel/io_libc.h"
#include "record/kernel/io_rows.h"
#include "record/kernel/taps.h"

#include <netinet/in.h>

enum {
    RING_SIZE = 32 << 20,
    WHOLE_STACK = 32 << 10,
    INNER_STACK = 256,
};

struct io {
    struct io_files files;
    struct map requests; // by tid
    struct taps taps;
    struct uprobe_group uprobes;
    bool has_uprobes;
    uint64_t truncated;
};

static struct io *io_of(const struct tap *tap) {
    return tap->owner;
}

static struct io_request *request_of(struct tap *tap, const struct perf_sample *sample) {
    uint32_t tid = sample->thread->row.tid;
    struct io_request *request = map_get_pointer(&io_of(tap)->requests, tid);
    if (!request) {
        request = allocate_zeroed(1, sizeof *request);
        map_put(&io_of(tap)->requests, tid, (uint64_t)request);
    }
    return request;
}

static void drop_request(struct io_request *request) {
    if (request)
        io_request_clear(request);
    free(request);
}

static void drop_requests(struct io *io) {
    MAP_EACH (entry, io->requests)
        drop_request((struct io_request *)entry->value);
    map_clear(&io->requests);
}

// The agent makes its system calls itself, without libc. The loader reads it, and its library.
static bool is_agents(const struct io_request *request, const struct perf_sample *sample) {
    const struct code_range *range =
        address_space_find(&sample->thread->process->code, sample->copy.registers.values[CFI_RIP]);
    if (!range || !range->module)
        return false;
    if (!range->module->is_loader || !request->file || !request->file->name.text)
        return range->module->is_agent;
    const char *name = basename(request->file->name.text);
    return text_starts_with(name, "libwick-agent.so") || text_starts_with(name, "libZydis.so");
}

static void take_stack(struct io_request *request, const struct perf_sample *sample) {
    request->stack = perf_sample_user_stack(sample, &request->is_truncated);
    request->has_stack = true;
}

static void on_stack(struct perf_listener *listener, const struct perf_sample *sample) {
    if (sample->has_registers)
        take_stack(request_of((struct tap *)listener, sample), sample);
}

static void on_enter(struct perf_listener *listener, const struct perf_sample *sample) {
    struct tap *tap = (struct tap *)listener;
    struct io_request *request = request_of(tap, sample);
    if (request->call) // its end was lost
        io_request_clear(request);
    if (!sample->has_registers) {
        recording_note(io_of(tap)->files.recording, SOURCE_IO,
                       "the I/O of 32-bit programs is not recorded");
        return;
    }
    request->call = io_call_find(tracepoint_number(tap->fields[0], sample));
    if (!request->call)
        return;
    tracepoint_copy(tap->fields[1], sample, request->arguments, sizeof request->arguments);
    request->pid = sample->thread->process->row.pid;
    request->start = sample->time;
    if (io_call_is_recorded(request->call) && !request->has_stack)
        take_stack(request, sample);
    io_effects_begin(&io_of(tap)->files, request);
    request->is_agents = is_agents(request, sample);
}

static void on_return(struct perf_listener *listener, const struct perf_sample *sample) {
    struct tap *tap = (struct tap *)listener;
    struct io_request *request = request_of(tap, sample);
    struct process *process = sample->thread->process;
    if (request->call && request->call == io_call_find(tracepoint_number(tap->fields[0], sample))) {
        request->result = (int64_t)tracepoint_number(tap->fields[1], sample);
        request->end = sample;
        process_seen_at(process, sample->time);
        if (!io_call_is_recorded(request->call)) {
            io_effects_end(&io_of(tap)->files, request);
        } else if (!request->is_agents && process_records_costs(process, request->start)) {
            unsigned rows = io_rows_write(&io_of(tap)->files, request);
            io_of(tap)->truncated += request->is_truncated ? rows : 0;
        }
    }
    io_request_clear(request);
}

static void take_path(char **path, const struct tap *tap, const struct perf_sample *sample) {
    size_t length;
    const char *text = tracepoint_text(tap->fields[0], sample, &length);
    free(*path);
    *path = length ? allocate_format("%.*s", (int)length, text) : NULL;
}

static void on_path(struct perf_listener *listener, const struct perf_sample *sample) {
    struct tap *tap = (struct tap *)listener;
    take_path(&request_of(tap, sample)->kernel_path, tap, sample);
}

static void on_libc_path(struct perf_listener *listener, const struct perf_sample *sample) {
    struct tap *tap = (struct tap *)listener;
    struct io_request *request = request_of(tap, sample);
    take_path(&request->libc_path, tap, sample);
    request->libc_path_address = tracepoint_number(tap->fields[1], sample);
}

static void on_socket_bytes(struct perf_listener *listener, const struct perf_sample *sample) {
    struct tap *tap = (struct tap *)listener;
    struct io_request *request = request_of(tap, sample);
    int64_t bytes = (int64_t)tracepoint_number(tap->fields[0], sample);
    if (!request->file || !io_call_is_recorded(request->call) || request->other_file)
        return;
    request->has_socket_bytes = true;
    request->socket_bytes += bytes > 0 ? (uint64_t)bytes : 0;
    if (!request->file->name.text)
        request->file->name.class = IO_NET;
}

// Outside interrupts, a socket that TCP works on during a call is the one that the call was given.
static void on_tcp(struct perf_listener *listener, const struct perf_sample *sample) {
    struct tap *tap = (struct tap *)listener;
    struct io_request *request = request_of(tap, sample);
    struct io_file *file = request->file;
    if (!file || request->other_file || request->call->role == IO_ACCEPT ||
        request->call->role == IO_DUP_ONTO ||
        (file->name.text && request->call->role != IO_CONNECT))
        return;
    // IPv4 addresses come in this form too.
    struct sockaddr_storage address = {.ss_family = AF_INET6};
    struct sockaddr_in6 *peer = (struct sockaddr_in6 *)&address;
    peer->sin6_port = htons((uint16_t)tracepoint_number(tap->fields[0], sample));
    tracepoint_copy(tap->fields[1], sample, &peer->sin6_addr, sizeof peer->sin6_addr);
    if (!peer->sin6_port || IN6_IS_ADDR_UNSPECIFIED(&peer->sin6_addr))
        return;
    file->name.class = IO_NET;
    file->name.protocol = "tcp";
    io_file_rename(file, io_name_address("tcp", &address, sizeof *peer));
}

static void on_lost(struct perf_listener *listener) {
    struct io *io = io_of((struct tap *)listener);
    drop_requests(io);
    io_files_forget(&io->files);
}

static bool open_call_tap(struct io *io, struct tap_plan plan, const bool chosen[IO_CALL_LIMIT],
                          struct error *error) {
    char *filter = io_calls_filter(chosen);
    plan.group = "raw_syscalls";
    plan.filter = filter;
    bool is_open = taps_add(&io->taps, &plan, error);
    free(filter);
    return is_open;
}

// Each of these improves names or counts, on the kernels that have it.
static void open_optional_taps(struct io *io) {
    static const struct tap_plan plans[] = {
        {"syscalls", "sys_enter_openat", on_path, .fields = {"__filename_val"}},
        {"syscalls", "sys_enter_openat2", on_path, .fields = {"__filename_val"}},
        {"syscalls", "sys_enter_open", on_path, .fields = {"__filename_val"}},
        {"syscalls", "sys_enter_creat", on_path, .fields = {"__pathname_val"}},
        {"syscalls", "sys_enter_chdir", on_path, .fields = {"__filename_val"}},
        {"sock", "sock_send_length", on_socket_bytes, .fields = {"ret"},
         TRACEPOINT_OUTSIDE_INTERRUPTS},
        {"sock", "sock_recv_length", on_socket_bytes, .fields = {"ret"},
         TRACEPOINT_OUTSIDE_INTERRUPTS},
        {"sock", "inet_sock_set_state", on_tcp, .fields = {"dport", "daddr_v6"},
         TRACEPOINT_OUTSIDE_INTERRUPTS},
        {"tcp", "tcp_rcv_space_adjust", on_tcp, .fields = {"dport", "daddr_v6"},
         TRACEPOINT_OUTSIDE_INTERRUPTS},
    };
    struct error ignored;
    for (size_t index = 0; index < COUNT_OF(plans); index++)
        taps_add(&io->taps, &plans[index], &ignored);
}

// Not with --scope or --unit: the agent would take a probe's breakpoint for the function's code.
static void open_libc_tap(struct io *io) {
    struct error ignored;
    struct tap_plan plan = {io->uprobes.name, IO_LIBC_EVENT, on_libc_path,
                            .fields = {"path", "address"}};
    io->has_uprobes =
        !io->files.recording->options->functions.count && uprobe_group_open(&io->uprobes, &ignored);
    if (io->has_uprobes && io_libc_define(&io->uprobes))
        taps_add(&io->taps, &plan, &ignored);
}

static bool open_return_taps(struct io *io, struct error *error) {
    static const enum io_peek peeks[] = {IO_PEEK_NONE, IO_PEEK_NEAR, IO_PEEK_FAR};
    for (size_t index = 0; index < COUNT_OF(peeks); index++) {
        bool chosen[IO_CALL_LIMIT];
        for (uint64_t number = 0; number < IO_CALL_LIMIT; number++) {
            const struct io_call *call = io_call_find(number);
            chosen[number] = call && io_call_peek(call) == peeks[index];
        }
        struct tap_plan plan = {
            .name = "sys_exit", on_return, {"id", "ret"}, .stack_size = peeks[index]};
        if (!open_call_tap(io, plan, chosen, error))
            return false;
    }
    return true;
}

// The kernel serves the newest listener first, so copying the stack is no part of the latency.
static bool open_entry_taps(struct io *io, struct error *error) {
    bool known[IO_CALL_LIMIT], recorded[IO_CALL_LIMIT];
    for (uint64_t number = 0; number < IO_CALL_LIMIT; number++) {
        const struct io_call *call = io_call_find(number);
        known[number] = call;
        recorded[number] = call && io_call_is_recorded(call);
    }
    struct tap_plan entry = {.name = "sys_enter",
                             on_enter,
                             {"id", "args"},
                             .stack_size = INNER_STACK,
                             .on_lost = on_lost};
    struct tap_plan stack = {
        .name = "sys_enter", on_stack, .stack_size = WHOLE_STACK, .is_spare = true};
    return open_call_tap(io, entry, known, error) && open_call_tap(io, stack, recorded, error);
}

static void flush(void *state) {
    struct io *io = state;
    recording_gap(io->files.recording, GAP_TRUNCATED, SOURCE_IO, 0, &io->truncated);
}

static void close_io(void *state) {
    struct io *io = state;
    drop_requests(io);
    io_files_finish(&io->files);
    flush(io);
    if (io->files.unnamed_calls)
        recording_note(io->files.recording, SOURCE_IO,
                       "%llu I/O %s a whole name: the descriptor was closed before wick could ask",
                       (unsigned long long)io->files.unnamed_calls,
                       io->files.unnamed_calls == 1 ? "call lacks" : "calls lack");
    taps_close(&io->taps);
    if (io->has_uprobes)
        uprobe_group_close(&io->uprobes);
    free(io);
}

static void *open_io(struct recording *recording, struct error *error) {
    static const char *const kinds[] = {
        [IO_OTHER] = KIND_OTHER_IO, [IO_DISK] = KIND_DISK, [IO_NET] = KIND_NET};
    struct io *io = allocate_zeroed(1, sizeof *io);
    io->files.recording = recording;
    io->taps = (struct taps){recording, SOURCE_IO, RING_SIZE, .owner = io};
    if (!open_return_taps(io, error) || !open_entry_taps(io, error)) {
        close_io(io);
        return NULL;
    }
    open_optional_taps(io);
    open_libc_tap(io);
    for (size_t class = IO_CLASS_COUNT; class --;)
        io->files.kinds[class] = recording_kind(recording, kinds[class], "bytes", SHAPE_SPAN);
    io_files_look_at_process(&io->files, (uint32_t)recording->perf->pid);
    recording_add_source(recording, SOURCE_IO, "every call, from the system call tracepoints");
    return io;
}

static void merged(void *state) {
    io_files_settle(&((struct io *)state)->files);
}

static void thread_started(void *state, struct thread *thread, struct thread *creator,
                           uint64_t time) {
    (void)time;
    if (thread->process != creator->process)
        io_files_fork(&((struct io *)state)->files, creator->process->row.pid,
                      thread->process->row.pid);
}

static void thread_ended(void *state, struct thread *thread, uint64_t time) {
    (void)time;
    drop_request((struct io_request *)map_remove(&((struct io *)state)->requests, thread->row.tid));
}

static void process_ending(void *state, struct process *process) {
    io_files_exec(&((struct io *)state)->files, process->row.pid, process->unit.end);
}

static struct capability capability(void) {
    struct error error;
    if (!tracepoint_has("raw_syscalls", "sys_enter", NULL, &error))
        return capability_found("io", CAPABILITY_LIMITED, "run wick as root", "none: %s",
                                error.message);
    struct uprobe_group uprobes;
    if (!uprobe_group_open(&uprobes, &error))
        return capability_found(
            "io", CAPABILITY_LIMITED, NULL,
            "every call, but a file that is open only briefly may lack its name: %s",
            error.message);
    uprobe_group_close(&uprobes);
    return capability_found("io", CAPABILITY_AVAILABLE, NULL, "every call, by file or peer");
}

const struct watcher io_watcher = {.source = SOURCE_IO,
                                   .open = open_io,
                                   .merged = merged,
                                   .flush = flush,
                                   .thread_started = thread_started,
                                   .thread_ended = thread_ended,
                                   .process_ending = process_ending,
                                   .close = close_io,
                                   .capability = capability};
