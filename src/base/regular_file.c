#include "base/regular_file.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/vfs.h>
#include <unistd.h>

static bool is_made_by_kernel(int handle) {
    struct statfs system;
    return fstatfs(handle, &system) == 0 &&
           (system.f_type == PROC_SUPER_MAGIC || system.f_type == SYSFS_MAGIC ||
            system.f_type == DEBUGFS_MAGIC || system.f_type == TRACEFS_MAGIC);
}

int regular_file_reopen(int handle, struct stat *status) {
    if (fstat(handle, status) != 0)
        return -1;
    if (!S_ISREG(status->st_mode) || is_made_by_kernel(handle)) {
        errno = ENODEV;
        return -1;
    }
    char link[32];
    snprintf(link, sizeof link, "/proc/self/fd/%d", handle);
    return open(link, O_RDONLY | O_CLOEXEC | O_NONBLOCK); // a lease would make it wait
}

int regular_file_open(const char *path, int flags, struct stat *status) {
    int handle = open(path, O_PATH | O_CLOEXEC | flags);
    if (handle < 0)
        return -1;
    int file = regular_file_reopen(handle, status);
    close(handle);
    return file;
}
