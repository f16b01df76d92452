// Opens a file whose path someone else chose. wick may be root, and merely opening a device, a pipe
// or one of the kernel's files can block or have an effect, so none of those is ever opened.
#pragma once

#include <sys/stat.h>

// For reading. `flags` is zero or O_NOFOLLOW. Fails with -1 and errno, which is ENODEV for what is
// not a regular file with content of its own.
int regular_file_open(const char *path, int flags, struct stat *status);

// The same for an O_PATH descriptor, which stays open.
int regular_file_reopen(int handle, struct stat *status);
