#include "record/launch.h"

#include "base/array.h"
#include "wire/environment.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    STATUS_CANNOT_RUN = 126,
    STATUS_NOT_FOUND = 127,
    WITNESS_PATIENCE_NS = 20 * 1000 * 1000,
};

static const int forwarded_signals[] = {SIGINT,  SIGQUIT, SIGTERM, SIGHUP,
                                        SIGUSR1, SIGUSR2, SIGALRM};

char *launch_find_agent(struct error *error) {
    char *folder = realpath("/proc/self/exe", NULL);
    if (!folder) {
        error_set(error, "cannot find wick's own file through /proc/self/exe: %m");
        return NULL;
    }
    *strrchr(folder, '/') = '\0';
    const char *places[] = {".", WICK_AGENT_FOLDER};
    char *agent = NULL;
    for (size_t index = 0; index < COUNT_OF(places) && !agent; index++) {
        char *candidate = allocate_format("%s/%s/libwick-agent.so", folder, places[index]);
        agent = realpath(candidate, NULL);
        free(candidate);
    }
    if (!agent)
        error_set(error, "cannot find libwick-agent.so in %s or %s/%s: reinstall wick", folder,
                  folder, WICK_AGENT_FOLDER);
    free(folder);
    return agent;
}

char *launch_find_program(const char *command) {
    if (strchr(command, '/'))
        return allocate_copy(command);
    const char *path = getenv("PATH");
    if (!path)
        path = "/bin:/usr/bin";
    for (const char *end;; path = end + 1) {
        end = strchrnul(path, ':');
        char *candidate = end > path ? allocate_format("%.*s/%s", (int)(end - path), path, command)
                                     : allocate_format("./%s", command);
        struct stat status;
        if (stat(candidate, &status) == 0 && S_ISREG(status.st_mode) &&
            access(candidate, X_OK) == 0)
            return candidate;
        free(candidate);
        if (!*end)
            return NULL;
    }
}

bool launch_prepare(struct launch *launch, const char *command, struct error *error) {
    *launch = (struct launch){.gate = -1, .witness_socket = -1, .signals = -1, .exit_status = 1};
    launch->program = launch_find_program(command);
    if (!launch->program) {
        launch->exit_status = STATUS_NOT_FOUND;
        return error_set(error, "cannot run %s: command not found", command);
    }
    launch->agent = launch_find_agent(error);
    if (!launch->agent)
        return false;
    // LD_PRELOAD splits at these, and has no quoting. The descriptor stays open until wick exits.
    if (strpbrk(launch->agent, " :$")) {
        int file = open(launch->agent, O_RDONLY | O_CLOEXEC);
        free(launch->agent);
        launch->agent = allocate_format("/proc/%d/fd/%d", getpid(), file);
    }
    launch->kind = program_classify(AT_FDCWD, launch->program, launch->agent);
    return true;
}

// A signal to the process group, such as Ctrl-C, reaches the program by itself, and one to wick
// alone must be passed on. The two look the same, so this idle member of the group says whether it
// got one.
static _Noreturn void be_witness(int socket) {
    dup2(socket, 0);
    closefrom(1);
    for (int number; read(0, &number, sizeof number) == sizeof number;) {
        sigset_t wanted;
        sigemptyset(&wanted);
        sigaddset(&wanted, number);
        bool got =
            sigtimedwait(&wanted, NULL, &(struct timespec){0, WITNESS_PATIENCE_NS}) == number;
        if (write(0, &got, sizeof got) < 0)
            break;
    }
    _exit(0);
}

static _Noreturn void be_program(const struct launch *launch, char **command, int gate) {
    struct wire_settings settings;
    if (read(gate, &settings, sizeof settings) != sizeof settings)
        _exit(STATUS_CANNOT_RUN);
    settings.exec_pid = (uint64_t)getpid();
    char *const *environment = environ;
    if (program_takes_preload(launch->kind))
        environment =
            environment_add_agent(environ, launch->agent, &settings,
                                  allocate_zeroed(1, environment_space(environ, launch->agent)));
    execvpe(launch->program, command, environment);
    send(gate, &errno, sizeof errno, MSG_NOSIGNAL);
    _exit(STATUS_CANNOT_RUN);
}

// Like fork, and gives each side its end of a socket pair.
static pid_t fork_connected(int *socket) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return -1;
    pid_t pid = fork();
    *socket = ends[pid == 0];
    close(ends[pid != 0]);
    return pid;
}

int launch_catch_signals(sigset_t *original) {
    sigset_t blocked;
    sigemptyset(&blocked);
    for (size_t index = 0; index < COUNT_OF(forwarded_signals); index++)
        sigaddset(&blocked, forwarded_signals[index]);
    sigaddset(&blocked, SIGCHLD);
    int signals = signalfd(-1, &blocked, SFD_CLOEXEC | SFD_NONBLOCK);
    // With these blocked, a failed write is an error that can be reported.
    sigaddset(&blocked, SIGPIPE);
    sigaddset(&blocked, SIGXFSZ);
    sigprocmask(SIG_BLOCK, &blocked, original);
    return signals;
}

bool launch_fork(struct launch *launch, char **command, struct error *error) {
    sigset_t original;
    launch->signals = launch_catch_signals(&original);
    sighandler_t on_child = signal(SIGCHLD, SIG_DFL);

    launch->witness = fork_connected(&launch->witness_socket);
    if (launch->witness == 0)
        be_witness(launch->witness_socket);
    launch->pid = launch->witness > 0 && launch->signals >= 0 ? fork_connected(&launch->gate) : -1;
    if (launch->pid == 0) {
        signal(SIGCHLD, on_child);
        sigprocmask(SIG_SETMASK, &original, NULL);
        be_program(launch, command, launch->gate);
    }
    return launch->pid > 0 || error_set(error, "cannot start %s: %m", launch->program);
}

bool launch_release(struct launch *launch, const struct wire_settings *settings,
                    struct error *error) {
    int failure = 0;
    send(launch->gate, settings, sizeof *settings, MSG_NOSIGNAL);
    if (read(launch->gate, &failure, sizeof failure) <= 0)
        return true;
    launch->exit_status = failure == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
    bool lacks_interpreter = failure == ENOENT && access(launch->program, F_OK) == 0;
    return error_set(error, "cannot run %s: %s", launch->program,
                     lacks_interpreter ? "its interpreter does not exist" : strerror(failure));
}

static bool witness_got(const struct launch *launch, int number) {
    bool got = false;
    send(launch->witness_socket, &number, sizeof number, MSG_NOSIGNAL);
    return read(launch->witness_socket, &got, sizeof got) == sizeof got && got;
}

static uint64_t nanoseconds(struct timeval time) {
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_usec * 1000;
}

void launch_check(struct launch *launch) {
    struct signalfd_siginfo received;
    while (read(launch->signals, &received, sizeof received) == sizeof received) {
        int number = (int)received.ssi_signo;
        // A program that has left wick's process group gets nothing by itself.
        if (number != SIGCHLD && !launch->has_ended &&
            (!witness_got(launch, number) || getpgid(launch->pid) != getpgrp()))
            kill(launch->pid, number);
    }
    int status;
    struct rusage usage;
    if (launch->has_ended || wait4(launch->pid, &status, WNOHANG, &usage) != launch->pid)
        return;
    launch->has_ended = true;
    launch->was_killed = WIFSIGNALED(status);
    launch->exit_status = launch->was_killed ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    launch->cpu_time = nanoseconds(usage.ru_utime) + nanoseconds(usage.ru_stime);
}

void launch_wait(struct launch *launch) {
    for (launch_check(launch); !launch->has_ended; launch_check(launch))
        poll(&(struct pollfd){.fd = launch->signals, .events = POLLIN}, 1, -1);
}

void launch_close(struct launch *launch) {
    close(launch->gate);
    close(launch->witness_socket);
    close(launch->signals);
    if (launch->pid > 0 && !launch->has_ended)
        waitpid(launch->pid, NULL, 0);
    if (launch->witness > 0)
        waitpid(launch->witness, NULL, 0);
    free(launch->program);
    free(launch->agent);
}
