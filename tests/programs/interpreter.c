// Makes the calls of wick.h that a script on standard input lists, one at a time, each on the
// thread that its line names: THREAD OPERATION WORD NUMBER NUMBER NUMBER NUMBER. Handles live in
// slots.
#include "known.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <string.h>
#include <wick.h>

enum {
    THREADS = 3
};

static uint64_t slots[1 << 16];
static char operation[32], word[64];
static long first, second, third, fourth;
static sem_t turns[THREADS], done;

#define ON(name, action)              \
    if (strcmp(operation, name) == 0) \
    return (void)(action)

static void perform(void) {
    ON("begin", wick_scope_begin(word));
    ON("end", wick_scope_end());
    ON("unit", wick_unit_begin(word));
    ON("tag", wick_unit_tag("level", word));
    ON("cache", wick_unit_backing(first));
    ON("finish", wick_unit_end());
    ON("handle", slots[first] = wick_unit_current());
    ON("enter", wick_unit_enter(slots[first]));
    ON("leave", wick_unit_leave());
    ON("task", wick_task_switch((uint64_t)first));
    ON("create", slots[first] = wick_region_create(word));
    ON("alloc", wick_region_alloc(slots[first], (size_t)second, (size_t)third));
    ON("backing", wick_region_backing(slots[first], second));
    ON("destroy", wick_region_destroy(slots[first]));
    ON("mark", slots[second] = wick_region_mark(slots[first]));
    ON("rewind", wick_region_rewind(slots[first], slots[second]));
    ON("block",
       wick_region_alloc_block(slots[first], (uintptr_t)fourth, (size_t)second, (size_t)third));
    ON("free", wick_region_free_block(slots[first], (uintptr_t)second));
    ON("pause", wick_pause());
    ON("resume", wick_resume());
    ON("malloc", slots[first] = (uint64_t)keep(malloc((size_t)second)));
    ON("release", free((void *)slots[first]));
    ON("sleep", usleep((useconds_t)first * 1000));
    ON("burn", burn((double)first / 1000));
    ON("exit", (sem_post(&done), pthread_exit(NULL)));
    ON("kill", raise(SIGKILL));
    exit(98);
}

static void *work(void *turn) {
    for (;;) {
        sem_wait(turn);
        perform();
        sem_post(&done);
    }
}

int main(void) {
    for (int thread = 0; thread < THREADS; thread++)
        pthread_create(&(pthread_t){0}, NULL, work, &turns[thread]);
    for (int thread; scanf("%d %31s %63s %ld %ld %ld %ld", &thread, operation, word, &first,
                           &second, &third, &fourth) == 7;) {
        sem_post(&turns[thread]);
        sem_wait(&done);
    }
    return 0;
}
