// One thread allocates messages and another frees them. They sleep rather than spin, so CPU time is
// work done. Usage: producer_consumer MESSAGES [SIZES]
#include <pthread.h>
#include <semaphore.h>
#include <stdint.h>
#include <stdlib.h>

enum {
    BATCH = 1024,
    BATCHES = 8,
};

static void *queue[BATCHES][BATCH];
static sem_t filled, emptied;
static long batch_count, size_count;

__attribute__((noinline)) static void *make_message(uint64_t random) {
    char *message = malloc(16 + random % size_count * 8);
    *(volatile char *)message = 1;
    return message;
}

static void *consume(void *unused) {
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
    pthread_t consumer;
    pthread_create(&consumer, NULL, consume, NULL);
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
