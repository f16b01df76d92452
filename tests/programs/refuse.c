// Runs a command with one system call refused, as a container's filter does: refuse CALL COMMAND...
#include "known.h"

#include <errno.h>
#include <seccomp.h>

int main(int argc, char **argv) {
    CHECK(argc > 2);
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    CHECK(seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), seccomp_syscall_resolve_name(argv[1]),
                           0) == 0);
    CHECK(seccomp_load(filter) == 0);
    return execvp(argv[2], argv + 2);
}
