#include "record/perf/tracefs.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mount.h>
#include <tracefs.h>
#include <unistd.h>

// Never attached to a folder, so it lives in a namespace of its own and ends with the process.
static int mount_detached(void) {
    int context = fsopen("tracefs", FSOPEN_CLOEXEC);
    if (context < 0)
        return -1;
    int mount = fsconfig(context, FSCONFIG_CMD_CREATE, NULL, NULL, 0) == 0
                    ? fsmount(context, FSMOUNT_CLOEXEC, 0)
                    : -1;
    close(context);
    return mount;
}

bool tracefs_reach(struct error *error) {
    static bool is_reached;
    if (is_reached)
        return true;
    // Left to itself, libtracefs would mount it for the whole system.
    char path[64] = "/sys/kernel/tracing";
    if (access("/sys/kernel/tracing/events", X_OK) != 0) {
        int mount = mount_detached();
        if (mount < 0)
            return error_set(
                error,
                "tracefs cannot be opened (%m): run as root, with CAP_SYS_ADMIN in a container");
        snprintf(path, sizeof path, "/proc/self/fd/%d", mount);
    }
    is_reached = tracefs_set_tracing_dir(path) == 0;
    return is_reached || error_set(error, "cannot use tracefs: %m");
}
