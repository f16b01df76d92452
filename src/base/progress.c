#include "base/progress.h"

#include "base/quantity.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static struct {
    const char *work; // NULL while there is no line
    pthread_t thread;
    sem_t stop;
    int width; // of what is on the screen; the lock of stderr guards it
    _Atomic uint64_t bytes;
} line;

// With spaces, since every terminal understands those.
static void erase(void) {
    if (line.width)
        fprintf(stderr, "\r%*s\r", line.width, "");
    line.width = 0;
}

static void draw(unsigned seconds) {
    uint64_t bytes = line.bytes;
    flockfile(stderr);
    erase();
    line.width = fprintf(stderr, "wick: %s, %u s%s%s", line.work, seconds, bytes ? ", " : "",
                         bytes ? quantity_format(bytes, QUANTITY_BYTES).text : "");
    funlockfile(stderr);
}

static void *tick(void *unused) {
    struct timespec next;
    clock_gettime(CLOCK_MONOTONIC, &next);
    for (unsigned seconds = 1;; seconds++) {
        next.tv_sec++;
        if (sem_clockwait(&line.stop, CLOCK_MONOTONIC, &next) == 0)
            return unused;
        if (tcgetpgrp(STDERR_FILENO) == getpgrp())
            draw(seconds);
    }
}

void progress_start(const char *work) {
    if (line.work || !isatty(STDERR_FILENO))
        return;
    line.work = work;
    line.bytes = 0;
    sem_init(&line.stop, 0, 0);
    // Signals stay with the threads that expect them.
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    if (pthread_create(&line.thread, NULL, tick, NULL) != 0)
        line.work = NULL;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void progress_add(uint64_t bytes) {
    atomic_fetch_add_explicit(&line.bytes, bytes, memory_order_relaxed);
}

void progress_stop(void) {
    if (!line.work)
        return;
    sem_post(&line.stop);
    pthread_join(line.thread, NULL);
    line.work = NULL;
    erase();
}

void progress_say(const char *message) {
    flockfile(stderr);
    erase();
    fprintf(stderr, "wick: %s\n", message);
    funlockfile(stderr);
}
