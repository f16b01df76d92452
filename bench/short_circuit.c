// Calls a function of about 3 ns from each of several threads: short_circuit THREADS CALLS
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    MOST_THREADS = 8,
    SLOTS = 256,
};

struct worker {
    pthread_t thread;
    long calls;
    uint64_t sum;
    double seconds;
};

static double cpu_seconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

// Looks a word up in a cache. Most calls hash it, pass a few tests and find it.
__attribute__((noinline)) uint64_t look_up(uint64_t *cache, const unsigned char *word) {
    if (!word)
        return 0;
    uint64_t hash = 5381;
    for (; *word; word++)
        hash = hash * 33 ^ (*word < 'a' ? *word + 32U : *word);
    uint64_t *slot = &cache[hash % SLOTS];
    if (*slot == hash)
        return hash;
    for (int round = 0; round < 8; round++)
        cache[(hash + (uint64_t)round) % SLOTS] >>= round;
    *slot = hash;
    return 1;
}

static void *work(void *argument) {
    static const unsigned char words[4][8] = {"If", "do", "in", "or"};
    struct worker *worker = argument;
    uint64_t cache[SLOTS] = {0}, sum = 0;
    double start = cpu_seconds();
    for (long call = 0, calls = worker->calls; call < calls; call++)
        sum += look_up(cache, words[call % 4]);
    worker->seconds = cpu_seconds() - start;
    worker->sum = sum;
    return NULL;
}

// Prints the CPU time of a call in nanoseconds, in the slowest thread.
int main(int argc, char **argv) {
    struct worker workers[MOST_THREADS] = {0};
    long count = argc == 3 ? strtol(argv[1], NULL, 10) : 0;
    if (count < 1 || count > MOST_THREADS)
        return 2;
    for (long index = 0; index < count; index++) {
        workers[index].calls = strtol(argv[2], NULL, 10);
        if (pthread_create(&workers[index].thread, NULL, work, &workers[index]))
            return 1;
    }
    double slowest = 0;
    for (long index = 0; index < count; index++) {
        pthread_join(workers[index].thread, NULL);
        slowest = workers[index].seconds > slowest ? workers[index].seconds : slowest;
    }
    return printf("%f\n", slowest * 1e9 / (double)workers[0].calls) < 0;
}
