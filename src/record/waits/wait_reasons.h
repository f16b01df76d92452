// What a thread that is off the CPU waits for. These are the labels of the kind off-cpu.
#pragma once

enum wait_reason {
    WAIT_UNKNOWN, // nobody saw the thread while it waited
    WAIT_PREEMPTED,
    WAIT_LOCK,
    WAIT_SLEEP,
    WAIT_READ,
    WAIT_WRITE,
    WAIT_SYNC,
    WAIT_OPEN,
    WAIT_ACCEPT,
    WAIT_CONNECT,
    WAIT_POLL,
    WAIT_CHILD,
    WAIT_SIGNAL,
    WAIT_PAGE_FAULT,
    WAIT_STOPPED,
    WAIT_OTHER,
    WAIT_REASON_COUNT
};

const char *wait_reason_label(enum wait_reason reason);

// Both give WAIT_OTHER for what they do not know.
enum wait_reason wait_reason_of_call(long number);
enum wait_reason wait_reason_of_kernel_function(const char *name);
