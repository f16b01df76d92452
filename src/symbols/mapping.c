#include "symbols/mapping.h"

#include "base/allocate.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    PAGE = 4096,
    COPY_LIMIT = 256 * 1024,
    HUGE_PAGE = 2 * 1024 * 1024,
    PRIVATE = MAP_PRIVATE | MAP_NORESERVE,
    READ_WRITE = PROT_READ | PROT_WRITE,
};

// Guards are reused but never freed, so that the handler can walk them without a lock.
struct mapping_guard {
    _Atomic uintptr_t start; // 0 while unused
    _Atomic size_t size;
    struct mapping_guard *next;
};

static struct mapping_guard *_Atomic guards;
static pthread_mutex_t guards_lock = PTHREAD_MUTEX_INITIALIZER;
static struct sigaction previous_action;

static void replace_lost_page(int signal_number, siginfo_t *information, void *context) {
    (void)context;
    int saved_errno = errno;
    uintptr_t page = (uintptr_t)information->si_addr & -(uintptr_t)PAGE;
    bool replaced = false;
    for (struct mapping_guard *guard = guards; guard && !replaced; guard = guard->next) {
        uintptr_t start = guard->start;
        if (information->si_code == BUS_ADRERR && start && page - start < guard->size)
            replaced = mmap((void *)page, PAGE, READ_WRITE, PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1,
                            0) != MAP_FAILED;
    }
    if (!replaced) {
        sigaction(signal_number, &previous_action, NULL);
        raise(signal_number);
    }
    errno = saved_errno;
}

static struct mapping_guard *add_guard(const struct mapping *mapping) {
    pthread_mutex_lock(&guards_lock);
    struct sigaction current, action = {.sa_sigaction = replace_lost_page, .sa_flags = SA_SIGINFO};
    sigaction(SIGBUS, &action, &current);
    if (current.sa_sigaction != replace_lost_page)
        previous_action = current;

    struct mapping_guard *guard = guards;
    while (guard && guard->start)
        guard = guard->next;
    if (!guard) {
        guard = allocate_zeroed(1, sizeof *guard);
        guard->next = guards;
        guards = guard;
    }
    guard->size = mapping->size;
    guard->start = (uintptr_t)mapping->data;
    pthread_mutex_unlock(&guards_lock);
    return guard;
}

bool mapping_allocate(struct mapping *mapping, size_t size) {
    void *data = mmap(NULL, size + PAGE, READ_WRITE, PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (data == MAP_FAILED)
        return false;
    // Page faults would otherwise cost as much as decompressing into the pages.
    if (size > HUGE_PAGE)
        madvise(data, size, MADV_HUGEPAGE);
    *mapping = (struct mapping){.data = data, .size = size};
    return true;
}

bool mapping_of_file(struct mapping *mapping, int descriptor) {
    struct stat status;
    if (fstat(descriptor, &status) || !S_ISREG(status.st_mode) || !status.st_size ||
        !mapping_allocate(mapping, (size_t)status.st_size))
        return false;
    if (mapping->size <= COPY_LIMIT) {
        if (pread(descriptor, mapping->data, mapping->size, 0) == status.st_size)
            return true;
    } else if (mmap(mapping->data, mapping->size, READ_WRITE, PRIVATE | MAP_FIXED, descriptor, 0) !=
               MAP_FAILED) {
        mapping->guard = add_guard(mapping);
        return true;
    }
    mapping_release(mapping);
    return false;
}

void mapping_release(struct mapping *mapping) {
    if (mapping->guard)
        mapping->guard->start = 0;
    if (mapping->data)
        munmap(mapping->data, mapping->size + PAGE);
    *mapping = (struct mapping){0};
}
