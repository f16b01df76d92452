#include "query/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum {
    MOST_HELPERS = 3, // beyond that, memory is the limit
    FEWEST_ROWS = 100000,
};

struct jobs {
    atomic_size_t next;
    size_t count;
    parallel_job *job;
    void *state;
};

static void *work(void *shared) {
    struct jobs *jobs = shared;
    for (size_t number; (number = atomic_fetch_add(&jobs->next, 1)) < jobs->count;)
        jobs->job(number, jobs->state);
    return NULL;
}

static size_t count_processors(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (size_t)CPU_COUNT(&allowed) : 1;
}

void parallel_run(size_t count, size_t rows, parallel_job *job, void *state) {
    struct jobs jobs = {.count = count, .job = job, .state = state};
    pthread_t helpers[MOST_HELPERS];
    size_t started = 0, processors = rows < FEWEST_ROWS ? 1 : count_processors();
    while (started < MOST_HELPERS && started + 1 < count && started + 1 < processors &&
           pthread_create(&helpers[started], NULL, work, &jobs) == 0)
        started++;
    work(&jobs);
    while (started)
        pthread_join(helpers[--started], NULL);
}
