#include "record/waits/wait_reasons.h"

#include "base/array.h"
#include "base/text.h"

#include <sys/syscall.h>

enum {
    NO_CALL = -1
};

#define CALL(name, reason) \
    { #name, SYS_##name, WAIT_##reason }

static const struct cause {
    const char *name;
    long number;
    enum wait_reason reason;
} causes[] = {
    CALL(futex, LOCK),
    CALL(futex_waitv, LOCK),
    CALL(flock, LOCK),
    CALL(fcntl, LOCK),
    CALL(semop, LOCK),
    CALL(semtimedop, LOCK),
    CALL(nanosleep, SLEEP),
    CALL(clock_nanosleep, SLEEP),
    CALL(read, READ),
    CALL(readv, READ),
    CALL(pread64, READ),
    CALL(preadv, READ),
    CALL(preadv2, READ),
    CALL(recvfrom, READ),
    CALL(recvmsg, READ),
    CALL(recvmmsg, READ),
    CALL(msgrcv, READ),
    CALL(mq_timedreceive, READ),
    CALL(getdents64, READ),
    CALL(write, WRITE),
    CALL(writev, WRITE),
    CALL(pwrite64, WRITE),
    CALL(pwritev, WRITE),
    CALL(pwritev2, WRITE),
    CALL(sendto, WRITE),
    CALL(sendmsg, WRITE),
    CALL(sendmmsg, WRITE),
    CALL(msgsnd, WRITE),
    CALL(mq_timedsend, WRITE),
    CALL(sendfile, WRITE),
    CALL(splice, WRITE),
    CALL(copy_file_range, WRITE),
    CALL(fsync, SYNC),
    CALL(fdatasync, SYNC),
    CALL(msync, SYNC),
    CALL(sync, SYNC),
    CALL(syncfs, SYNC),
    CALL(sync_file_range, SYNC),
    CALL(open, OPEN),
    CALL(openat, OPEN),
    CALL(openat2, OPEN),
    CALL(accept, ACCEPT),
    CALL(accept4, ACCEPT),
    CALL(connect, CONNECT),
    CALL(poll, POLL),
    CALL(ppoll, POLL),
    CALL(select, POLL),
    CALL(pselect6, POLL),
    CALL(epoll_wait, POLL),
    CALL(epoll_pwait, POLL),
    CALL(epoll_pwait2, POLL),
    CALL(io_getevents, POLL),
    CALL(io_uring_enter, POLL),
    CALL(wait4, CHILD),
    CALL(waitid, CHILD),
    CALL(vfork, CHILD),
    CALL(clone, CHILD),
    CALL(clone3, CHILD),
    CALL(pause, SIGNAL),
    CALL(rt_sigsuspend, SIGNAL),
    CALL(rt_sigtimedwait, SIGNAL),
    {"sigsuspend", NO_CALL, WAIT_SIGNAL},
    {"asm_exc_page_fault", NO_CALL, WAIT_PAGE_FAULT},
    {"signal_stop", NO_CALL, WAIT_STOPPED},
    {"ptrace_stop", NO_CALL, WAIT_STOPPED},
    {"freezer_trap", NO_CALL, WAIT_STOPPED},
};

const char *wait_reason_label(enum wait_reason reason) {
    static const char *const labels[WAIT_REASON_COUNT] = {
        "unknown", "preempted", "lock", "sleep", "read",   "write",      "sync",    "open",
        "accept",  "connect",   "poll", "child", "signal", "page fault", "stopped", "other"};
    return labels[reason];
}

enum wait_reason wait_reason_of_call(long number) {
    for (size_t index = 0; index < COUNT_OF(causes) && number != NO_CALL; index++)
        if (causes[index].number == number)
            return causes[index].reason;
    return WAIT_OTHER;
}

// A system call's entry point may have jumped to the function that does the work, which the kernel
// names after the call too. A call without arguments shares its entry point with the 32-bit one.
// The compiler adds suffixes such as ".constprop.0".
enum wait_reason wait_reason_of_kernel_function(const char *name) {
    static const char *const prefixes[] = {"__x64_sys_", "__ia32_sys_", "__do_sys_",
                                           "__se_sys_",  "__sys_",      "ksys_",
                                           "do_sys_",    "do_",         "kernel_"};
    for (size_t index = 0; index < COUNT_OF(prefixes); index++)
        if (text_starts_with(name, prefixes[index])) {
            name += strlen(prefixes[index]);
            break;
        }
    size_t length = strcspn(name, ".");
    for (size_t index = 0; index < COUNT_OF(causes); index++)
        if (strncmp(causes[index].name, name, length) == 0 && !causes[index].name[length])
            return causes[index].reason;
    return WAIT_OTHER;
}
