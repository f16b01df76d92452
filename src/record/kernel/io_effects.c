#include "record/kernel/io_effects.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/close_range.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>

void io_effects_begin(struct io_files *files, struct io_request *request) {
    const struct io_call *call = request->call;
    struct io_place place = io_request_place(request, call->descriptor);
    bool takes_path = call->role == IO_OPEN || call->role == IO_CHDIR;
    if (takes_path ? place.descriptor >= 0 || place.descriptor == AT_FDCWD : place.descriptor >= 0)
        request->file = io_file_hold(io_files_find(files, place));
    if (call->role == IO_COPY && (int)io_argument(request, call->other) >= 0)
        request->other_file =
            io_file_hold(io_files_find(files, io_request_place(request, call->other)));
    else if (call->role == IO_CLOSE && request->file)
        io_files_set(files, place, NULL, false);
    else if (call->role == IO_DUP_ONTO)
        io_files_doubt(files, io_request_place(request, call->other));
    else if (call->role == IO_CHDIR || call->role == IO_FCHDIR)
        io_files_doubt(files, io_request_place(request, 0));
    else if (call->role == IO_CLOSE_RANGE)
        io_files_close_range(files, io_request_place(request, 1), (uint32_t)io_argument(request, 2),
                             io_argument(request, call->flags) & CLOSE_RANGE_CLOEXEC);
}

// As open's. openat2 has them at the start of a structure.
static uint64_t flags_of(const struct io_request *request) {
    uint64_t flags = io_argument(request, request->call->flags);
    if (request->call == io_call_find(SYS_memfd_create))
        return io_argument(request, 2) & MFD_CLOEXEC ? O_CLOEXEC : 0;
    if (request->call == io_call_find(SYS_openat2) &&
        !io_request_peek(request, io_argument(request, 3), &flags, sizeof flags))
        return O_CLOEXEC;
    return flags;
}

// The other calls' own flags for closing on exec have the value of O_CLOEXEC.
static void install(struct io_files *files, const struct io_request *request, int descriptor,
                    struct io_file *file) {
    io_files_set(files, (struct io_place){request->pid, descriptor, request->end->time}, file,
                 flags_of(request) & O_CLOEXEC);
}

static struct io_file *open_path(struct io_files *files, struct io_request *request) {
    const struct io_call *call = request->call;
    bool is_whole;
    const char *path = io_request_path(request, &is_whole), *folder = "";
    int same = path ? io_descriptor_of_path(path) : -1;
    if (same >= 0)
        return io_file_hold(
            io_files_find(files, (struct io_place){request->pid, same, request->start}));
    struct io_file *file = io_file_create((struct io_name){.class = IO_DISK});
    if (!path)
        return file;
    if (*path != '/')
        folder = request->file ? io_files_name(files, request->file,
                                               io_request_place(request, call->descriptor))
                               : NULL;
    char *name = io_name_path(folder ? folder : "...", path);
    if ((flags_of(request) & O_TMPFILE) == O_TMPFILE) {
        char *parent = name;
        name = io_name_path(parent, "[temporary]");
        free(parent);
    }
    file->needs_class = folder && is_whole;
    *(file->needs_class ? &file->name.text : &file->partial_name) = name;
    return file;
}

static void control(struct io_files *files, const struct io_request *request) {
    struct io_place place = io_request_place(request, 1);
    uint32_t command = (uint32_t)io_argument(request, 2);
    if (request->call->role == IO_IOCTL) {
        if (command == FIOCLEX || command == FIONCLEX)
            io_files_mark(files, place, command == FIOCLEX);
    } else if (command == F_SETFD) {
        io_files_mark(files, place, io_argument(request, 3) & FD_CLOEXEC);
    } else if (command == F_DUPFD || command == F_DUPFD_CLOEXEC) {
        place.descriptor = (int)request->result;
        io_files_set(files, place, io_file_hold(request->file), command == F_DUPFD_CLOEXEC);
    }
}

static struct io_file *create_socket(const struct io_request *request) {
    const char *protocol = io_protocol((int)io_argument(request, 1), (int)io_argument(request, 2),
                                       (int)io_argument(request, 3));
    return io_file_create((struct io_name){.class = IO_NET, .protocol = protocol});
}

static void create_pair(struct io_files *files, const struct io_request *request) {
    int ends[2];
    if (!io_request_peek(request, io_argument(request, request->call->other), ends, sizeof ends))
        return;
    bool is_pipe = request->call->role == IO_PIPE;
    struct io_file *file = is_pipe ? io_file_create((struct io_name){0}) : create_socket(request);
    io_file_rename(file, allocate_copy(is_pipe ? "[pipe]" : "unix [pair]"));
    install(files, request, ends[0], io_file_hold(file));
    install(files, request, ends[1], file);
}

static bool speaks(const struct io_file *file, const char *protocol) {
    return file->name.protocol && strcmp(file->name.protocol, protocol) == 0;
}

// A Unix socket's clients have no names, so both ends go by the server's.
static struct io_file *accept_from(struct io_files *files, const struct io_request *request) {
    const char *server = io_files_name(files, request->file, io_request_place(request, 1));
    struct io_name name = {.class = IO_NET, .protocol = request->file->name.protocol};
    if (speaks(request->file, "unix"))
        name.text = server ? allocate_copy(server) : NULL;
    else if (name.protocol)
        name.text = io_request_peek_address(request);
    return io_file_create(name);
}

// TCP's own tracepoint has named the peer by now, wherever the address lies.
static void connect_to(const struct io_request *request) {
    struct io_file *file = request->file;
    if (!speaks(file, "tcp") || !file->name.text)
        io_file_rename(file, file->name.protocol ? io_request_peek_address(request) : NULL);
}

static void end_with_file(struct io_files *files, struct io_request *request) {
    int result = (int)request->result;
    switch (request->call->role) {
    case IO_FCHDIR:
        io_files_set(files, io_request_place(request, 0), io_file_hold(request->file), false);
        break;
    case IO_DUP:
    case IO_DUP_ONTO:
        if (result != (int)io_argument(request, 1))
            install(files, request, result, io_file_hold(request->file));
        break;
    case IO_FCNTL:
    case IO_IOCTL:
        control(files, request);
        break;
    case IO_BIND:
        if (speaks(request->file, "unix"))
            io_file_rename(request->file, io_request_peek_address(request));
        break;
    case IO_CONNECT:
        connect_to(request);
        break;
    case IO_ACCEPT:
        install(files, request, result, accept_from(files, request));
        break;
    default:
        break;
    }
}

void io_effects_end(struct io_files *files, struct io_request *request) {
    const struct io_call *call = request->call;
    int result = (int)request->result;
    if (request->result < 0 && (call->role != IO_CONNECT || result != -EINPROGRESS))
        return;
    if (call->role == IO_OPEN)
        install(files, request, result, open_path(files, request));
    else if (call->role == IO_CHDIR)
        io_files_set(files, io_request_place(request, 0), open_path(files, request), false);
    else if (call->role == IO_SOCKET)
        install(files, request, result, create_socket(request));
    else if (call->role == IO_PIPE || call->role == IO_SOCKET_PAIR)
        create_pair(files, request);
    else if (call->role == IO_CREATE)
        install(files, request, result,
                io_file_create((struct io_name){.text = allocate_copy(call->label)}));
    else if (call->role == IO_QUEUE)
        recording_note(files->recording, SOURCE_IO,
                       "the program set up %s: I/O through that is not recorded", call->label);
    else if (request->file)
        end_with_file(files, request);
}
