// Starts itself in every way there is, mostly without an environment. A child leaks as many bytes
// as its argument says.
#include "known.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/wait.h>

FRAME static int child(size_t size) {
    return !keep(malloc(size));
}

static void wait_for(pid_t pid) {
    int status;
    CHECK(waitpid(pid, &status, 0) == pid && status == 0);
}

#define IN_CHILD(start, action)  \
    do {                         \
        pid_t started = (start); \
        if (!started)            \
            _exit(action);       \
        wait_for(started);       \
    } while (0)

int main(int argc, char **argv) {
    if (argc > 1)
        return child((size_t)atol(argv[1]));
    char *self = argv[0], *none[] = {NULL}, line[4096];
    void *inherited = keep(malloc(1));
    IN_CHILD(fork(), (free(inherited), child(1001)));
    IN_CHILD((pid_t)syscall(SYS_fork), child(1002));
    IN_CHILD(fork(), execle(self, self, "1003", NULL, none));
    IN_CHILD(vfork(), execve(self, (char *[]){self, "1004", NULL}, NULL));
    IN_CHILD(fork(), fexecve(open(self, O_RDONLY), (char *[]){self, "1005", NULL}, none));
    pid_t pid;
    CHECK(posix_spawn(&pid, self, NULL, NULL, (char *[]){self, "1006", NULL}, none) == 0);
    wait_for(pid);
    clearenv();
    snprintf(line, sizeof line, "%s 1007", self);
    CHECK(system(line) == 0);
    CHECK(execl("/nonexistent", "nothing", NULL) == -1);
    return execl(self, self, "1008", NULL);
}
