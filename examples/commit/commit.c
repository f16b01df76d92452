// Commits records to a file in one of two ways, while a second thread computes.
//
// commit mmap|dsync FILE [COMMITS]
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    RECORD_SIZE = 4096,
    DEFAULT_COMMITS = 1000
};

static atomic_bool is_done;

// It never touches the file. Sharing the address space is enough to be interrupted.
static void *compute(void *unused) {
    while (!atomic_load_explicit(&is_done, memory_order_relaxed))
        continue;
    return unused;
}

static void commit_through_mapping(int file, const char *record) {
    char *page = mmap(NULL, RECORD_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (page == MAP_FAILED)
        err(1, "mmap");
    memcpy(page, record, RECORD_SIZE);
    if (msync(page, RECORD_SIZE, MS_SYNC))
        err(1, "msync");
    if (munmap(page, RECORD_SIZE))
        err(1, "munmap");
}

static void commit_through_write(int file, const char *record) {
    if (pwrite(file, record, RECORD_SIZE, 0) != RECORD_SIZE)
        err(1, "pwrite");
}

// Threads that take turns on one CPU need no cross calls, so each gets its own.
static void spread(pthread_t first, pthread_t second) {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) || CPU_COUNT(&allowed) < 2) {
        warnx("with one CPU there will be no cross calls");
        return;
    }
    for (int cpu = 0, placed = 0; placed < 2; cpu++) {
        if (!CPU_ISSET(cpu, &allowed))
            continue;
        cpu_set_t only = {0};
        CPU_SET(cpu, &only);
        pthread_setaffinity_np(placed++ ? second : first, sizeof only, &only);
    }
}

int main(int count, char **arguments) {
    bool maps = count > 1 && strcmp(arguments[1], "mmap") == 0;
    long commits = count > 3 ? strtol(arguments[3], NULL, 10) : DEFAULT_COMMITS;
    if (count < 3 || count > 4 || commits < 1 || (!maps && strcmp(arguments[1], "dsync") != 0))
        errx(2, "usage: commit mmap|dsync FILE [COMMITS]");
    int file = open(arguments[2], O_RDWR | O_CREAT | (maps ? 0 : O_DSYNC), 0644);
    if (file < 0 || posix_fallocate(file, 0, RECORD_SIZE))
        errx(1, "cannot make %s", arguments[2]);

    pthread_t worker;
    if (pthread_create(&worker, NULL, compute, NULL))
        errx(1, "cannot start a thread");
    spread(pthread_self(), worker);

    char record[RECORD_SIZE] = {0};
    for (long number = 0; number < commits; number++) {
        snprintf(record, sizeof record, "commit %ld\n", number);
        if (maps)
            commit_through_mapping(file, record);
        else
            commit_through_write(file, record);
    }
    atomic_store(&is_done, true);
    pthread_join(worker, NULL);
    return close(file);
}
