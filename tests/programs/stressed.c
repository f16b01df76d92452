// stressed SEED PAUSE_US: threads that allocate, work, sleep, open scopes, start threads, fork and
// exec, as the seed decides. The file `counts` says how many calls of `counted` have begun and how
// many are done in all its processes, so it tells the truth whichever of them is killed.
#include "known.h"

#include <fcntl.h>
#include <pthread.h>
#include <spawn.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <wick.h>

enum {
    WORKERS = 3,
    STEPS = 24,
    MOST_CALLS = 3000,
};

static struct { _Atomic uint64_t begun, done; } * counts;
static char *program;
static long pause_us;

FRAME static void counted(long calls) {
    while (calls--) {
        counts->begun++;
        void *block = keep(malloc(64));
        counts->done++;
        free(block);
    }
}

static void *on_thread(void *calls) {
    counted((long)calls);
    return NULL;
}

// The child may be killed, and this process must not mind.
static void run_child(long calls, int manner) {
    char text[32];
    snprintf(text, sizeof text, "%ld", calls);
    char *arguments[] = {program, "child", text, NULL};
    pid_t child = 0;
    if (manner == 0) {
        CHECK(posix_spawn(&child, program, NULL, NULL, arguments, environ) == 0);
    } else if ((child = fork()) == 0) {
        counted(calls);
        if (manner == 1)
            execv(program, arguments);
        _exit(0);
    }
    CHECK(waitpid(child, NULL, 0) == child);
}

static void take_step(uint32_t choice, long calls) {
    WICK_SCOPE("step");
    pthread_t thread;
    if (choice < 3) {
        run_child(calls, (int)choice);
    } else if (choice < 6) {
        CHECK(pthread_create(&thread, NULL, on_thread, (void *)calls) == 0);
        pthread_join(thread, NULL);
    } else if (choice < 9) {
        burn(0.002);
    } else {
        counted(calls);
    }
}

static void *work(void *seed) {
    uint64_t state = (uint64_t)seed;
    for (int step = 0; step < STEPS; step++) {
        wick_unit_begin("unit");
        uint32_t choice = next_random(&state) % 16;
        take_step(choice, next_random(&state) % MOST_CALLS);
        wick_unit_end();
        usleep(pause_us); // a sample may cut it short after a stop
    }
    return (void *)state;
}

int main(int argc, char **argv) {
    CHECK(argc == 3);
    program = argv[0];
    int file = open("counts", O_RDWR);
    counts = mmap(NULL, sizeof *counts, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    CHECK(counts != MAP_FAILED && close(file) == 0);
    if (strcmp(argv[1], "child") == 0)
        return counted(atol(argv[2])), 0;
    pause_us = atol(argv[2]);
    printf("%d\n", getpid());
    fflush(stdout);
    pthread_t workers[WORKERS];
    for (long index = 0; index < WORKERS; index++)
        CHECK(!pthread_create(&workers[index], NULL, work,
                              (void *)(atol(argv[1]) * WORKERS + index)));
    for (int index = 0; index < WORKERS; index++) {
        void *state;
        pthread_join(workers[index], &state);
        printf("%p\n", state);
    }
    return 0;
}
