#include "record/kernel/io_names.h"

#include "base/array.h"
#include "base/text.h"
#include "record/proc_files.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

const char *io_protocol(int family, int type, int protocol) {
    type &= ~(SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (family == AF_UNIX)
        return "unix";
    if (family == AF_NETLINK)
        return "netlink";
    if (family == AF_PACKET)
        return "packet";
    if (family != AF_INET && family != AF_INET6)
        return "socket";
    if (type == SOCK_STREAM && (!protocol || protocol == IPPROTO_TCP))
        return "tcp";
    return type == SOCK_DGRAM && (!protocol || protocol == IPPROTO_UDP) ? "udp" : "ip";
}

static char *name_unix_address(const struct sockaddr_un *address, size_t size) {
    size_t start = offsetof(struct sockaddr_un, sun_path);
    if (size <= start)
        return NULL;
    int length = (int)((size < sizeof *address ? size : sizeof *address) - start);
    return address->sun_path[0] ? allocate_format("unix %.*s", length, address->sun_path)
                                : allocate_format("unix @%.*s", length - 1, address->sun_path + 1);
}

char *io_name_address(const char *protocol, const struct sockaddr_storage *address, size_t size) {
    const struct sockaddr_in *four = (const struct sockaddr_in *)address;
    const struct sockaddr_in6 *six = (const struct sockaddr_in6 *)address;
    char host[INET6_ADDRSTRLEN];
    if (address->ss_family == AF_UNIX)
        return name_unix_address((const struct sockaddr_un *)address, size);
    if (address->ss_family == AF_INET && size >= sizeof *four)
        return allocate_format("%s %s:%u", protocol,
                               inet_ntop(AF_INET, &four->sin_addr, host, sizeof host),
                               ntohs(four->sin_port));
    if (address->ss_family != AF_INET6 || size < offsetof(struct sockaddr_in6, sin6_scope_id))
        return NULL;
    if (IN6_IS_ADDR_V4MAPPED(&six->sin6_addr))
        return allocate_format("%s %s:%u", protocol,
                               inet_ntop(AF_INET, &six->sin6_addr.s6_addr32[3], host, sizeof host),
                               ntohs(six->sin6_port));
    return allocate_format("%s [%s]:%u", protocol,
                           inet_ntop(AF_INET6, &six->sin6_addr, host, sizeof host),
                           ntohs(six->sin6_port));
}

// A ".." after one of the path's own parts stays, since that part may be a symbolic link.
static char *join(const char *folder, const char *path) {
    char *name = allocate_format("%s/%s", *path == '/' ? "" : folder, path);
    size_t length = *path == '/' || strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    bool may_climb = *name == '/' && !strstr(folder, "/..");
    for (size_t size; *path; path += size + (path[size] == '/')) {
        size = strcspn(path, "/");
        if (size == 0 || (size == 1 && *path == '.'))
            continue;
        may_climb = may_climb && size == 2 && text_starts_with(path, "..");
        if (may_climb) {
            while (length && name[--length] != '/')
                continue;
            continue;
        }
        name[length++] = '/';
        memcpy(name + length, path, size);
        length += size;
    }
    if (!length)
        name[length++] = '/';
    name[length] = '\0';
    return name;
}

char *io_name_path(const char *folder, const char *path) {
    char real[PATH_MAX];
    bool climbs = *folder == '/' && *path != '/' && strstr(path, "..");
    return join(climbs && realpath(folder, real) ? real : folder, path);
}

static bool is_kernel_file(const char *path) {
    return text_starts_with(path, "/proc/") || text_starts_with(path, "/sys/");
}

// The cached type will do, and asking a network file system for a fresh one could take long.
static mode_t type_of(const char *path) {
    struct statx status;
    return statx(AT_FDCWD, path, AT_STATX_DONT_SYNC | AT_NO_AUTOMOUNT, STATX_TYPE, &status)
               ? 0
               : status.stx_mode;
}

static enum io_class class_of(const char *path, mode_t type) {
    return is_kernel_file(path) || S_ISCHR(type) || S_ISFIFO(type) ? IO_OTHER : IO_DISK;
}

enum io_class io_class_of_path(const char *path) {
    return class_of(path, *path == '/' && !is_kernel_file(path) ? type_of(path) : 0);
}

int io_descriptor_of_path(const char *path) {
    static const char *const standard[] = {"/dev/stdin", "/dev/stdout", "/dev/stderr"};
    static const char *const folders[] = {"/dev/fd/", "/proc/self/fd/", "/proc/thread-self/fd/"};
    for (size_t index = 0; index < COUNT_OF(standard); index++)
        if (strcmp(path, standard[index]) == 0)
            return (int)index;
    for (size_t index = 0; index < COUNT_OF(folders); index++) {
        if (!text_starts_with(path, folders[index]))
            continue;
        char *end;
        const char *digits = path + strlen(folders[index]);
        unsigned long number = strtoul(digits, &end, 10);
        return end > digits && !*end && number <= INT_MAX ? (int)number : -1;
    }
    return -1;
}

static int socket_option(int socket, int option) {
    int value = 0;
    getsockopt(socket, SOL_SOCKET, option, &value, &(socklen_t){sizeof value});
    return value;
}

static void describe_socket(int socket, struct io_name *name) {
    int family = socket_option(socket, SO_DOMAIN);
    name->protocol =
        io_protocol(family, socket_option(socket, SO_TYPE), socket_option(socket, SO_PROTOCOL));
    struct sockaddr_storage address = {0};
    socklen_t size = sizeof address;
    if (getpeername(socket, (struct sockaddr *)&address, &size) == 0)
        name->text = io_name_address(name->protocol, &address, size);
    // A Unix socket's clients have no names, so both ends go by the server's.
    size = sizeof address;
    if (!name->text && family == AF_UNIX &&
        getsockname(socket, (struct sockaddr *)&address, &size) == 0)
        name->text = io_name_address(name->protocol, &address, size);
}

// /proc/PID/net lists all sockets of the machine; a copy of the descriptor answers for just one.
static void look_up_socket(uint32_t pid, int descriptor, struct io_name *name) {
    name->class = IO_NET;
    int process = (int)syscall(SYS_pidfd_open, pid, 0);
    if (process < 0)
        return;
    int socket = (int)syscall(SYS_pidfd_getfd, process, descriptor, 0);
    close(process);
    if (socket < 0)
        return;
    describe_socket(socket, name);
    close(socket);
}

bool io_closes_on_exec(uint32_t pid, int descriptor) {
    char entry[32];
    snprintf(entry, sizeof entry, "fdinfo/%d", descriptor);
    uint32_t flags;
    return !proc_read_field(pid, entry, "flags", 8, &flags) || flags & O_CLOEXEC;
}

static void describe_link(const char *link, char *target, struct io_name *name) {
    static const char deleted[] = " (deleted)", anonymous[] = "anon_inode:";
    size_t length = strlen(target);
    if (length > strlen(deleted) && strcmp(target + length - strlen(deleted), deleted) == 0)
        target[length - strlen(deleted)] = '\0';
    if (text_starts_with(target, "pipe:")) {
        name->text = allocate_copy("[pipe]");
    } else if (text_starts_with(target, "/memfd:")) {
        name->text = allocate_copy("[memfd]");
    } else if (text_starts_with(target, anonymous)) {
        const char *type = target + strlen(anonymous);
        name->text = allocate_format(*type == '[' ? "%s" : "[%s]", type);
    } else {
        name->text = allocate_copy(target);
        name->class = class_of(target, type_of(link));
    }
}

bool io_name_look_up(uint32_t pid, int descriptor, struct io_name *name) {
    char link[64], target[PATH_MAX];
    if (descriptor == AT_FDCWD)
        snprintf(link, sizeof link, "/proc/%u/cwd", pid);
    else
        snprintf(link, sizeof link, "/proc/%u/fd/%d", pid, descriptor);
    ssize_t length = readlink(link, target, sizeof target - 1);
    if (length <= 0)
        return false;
    target[length] = '\0';
    *name = (struct io_name){0};
    if (text_starts_with(target, "socket:"))
        look_up_socket(pid, descriptor, name);
    else
        describe_link(link, target, name);
    return true;
}
