// One thread allocates messages and another frees them. They sleep rather than spin, so CPU time is
// work done. Usage: producer_consumer MESSAGES [SIZES]
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdint.h>
#include <stdlib.h>

enum {
    BATCH = 1024,
    BATCHES = 8,
};

static void *queue[BATCHES][BATCH];
static sem_t filled, emptied;
static cpu_set_t cores;
static long batch_count, size_count;

__attribute__((noinline)) static void *make_message(uint64_t random) {
    char *message = malloc(16 + random % size_count * 8);
    *(volatile char *)message = 1;
    return message;
}

// Threads that share a core take a quarter of the time, and the scheduler would choose at random.
static void take_core(int rank) {
    cpu_set_t own;
    CPU_ZERO(&own);
    for (int core = 0; core < CPU_SETSIZE; core++)
        if (CPU_ISSET(core, &cores) && rank-- == 0)
            CPU_SET(core, &own);
    sched_setaffinity(0, sizeof own, &own);
}

static void *consume(void *unused) {
    take_core(1);
    for (long batch = 0; batch < batch_count; batch++) {
        sem_wait(&filled);
        for (int index = 0; index < BATCH; index++)
            free(queue[batch % BATCHES][index]);
        sem_post(&emptied);
    }
    return unused;
}

int main(int argc, char **argv) {
    batch_count = argc > 1 ? atol(argv[1]) / BATCH : 0;
    size_count = argc > 2 ? atol(argv[2]) : 32;
    sem_init(&filled, 0, 0);
    sem_init(&emptied, 0, BATCHES);
    sched_getaffinity(0, sizeof cores, &cores);
    pthread_t consumer;
    pthread_create(&consumer, NULL, consume, NULL);
    take_core(0);
    uint64_t random = 1;
    for (long batch = 0; batch < batch_count; batch++) {
        sem_wait(&emptied);
        for (int index = 0; index < BATCH; index++) {
            random = random * 6364136223846793005U + 1;
            queue[batch % BATCHES][index] = make_message(random >> 33);
        }
        sem_post(&filled);
    }
    return pthread_join(consumer, NULL);
}
