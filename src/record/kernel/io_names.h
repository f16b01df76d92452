// What a descriptor is called, and which kind its I/O belongs to.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/socket.h>

enum io_class {
    IO_OTHER, // pipes, terminals, devices, /proc, and what is unknown
    IO_DISK,
    IO_NET,
    IO_CLASS_COUNT
};

struct io_name {
    char *text; // owned; NULL if unknown
    enum io_class class;
    const char *protocol; // of a socket; static
};

// "tcp", "udp", "unix" and so on.
const char *io_protocol(int family, int type, int protocol);

// Such as "tcp 127.0.0.1:80", or NULL if the address names nobody. The caller frees it.
char *io_name_address(const char *protocol, const struct sockaddr_storage *address, size_t size);

// `path` as seen from `folder`, without "." and doubled slashes. The caller frees it.
char *io_name_path(const char *folder, const char *path);

// Disk, unless the path leads to something else now.
enum io_class io_class_of_path(const char *path);

// The descriptor that a path such as /dev/stdout or /proc/self/fd/5 opens again, or -1.
int io_descriptor_of_path(const char *path);

// What the descriptor, or AT_FDCWD, is at this moment. False if it or the process is gone.
bool io_name_look_up(uint32_t pid, int descriptor, struct io_name *name);

bool io_closes_on_exec(uint32_t pid, int descriptor);
