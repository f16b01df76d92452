// A server in small, for the views of waits and I/O. Four workers wait for work that never comes,
// while the first thread is locked out by one that writes a log under the lock.
#include <fcntl.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum {
    WORKERS = 4,
    ROUNDS = 5,
    HOLD_MICROSECONDS = 40000,
    WORK_CLOCKS = CLOCKS_PER_SEC / 100,
};

static pthread_mutex_t queue_lock = PTHREAD_MUTEX_INITIALIZER, log_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_work = PTHREAD_COND_INITIALIZER;
static pthread_barrier_t is_held;
static bool is_over;

static void *await_work(void *unused) {
    pthread_setname_np(pthread_self(), "worker");
    pthread_mutex_lock(&queue_lock);
    while (!is_over)
        pthread_cond_wait(&has_work, &queue_lock);
    pthread_mutex_unlock(&queue_lock);
    return unused;
}

static void *write_log(void *path) {
    static const char page[4096];
    pthread_setname_np(pthread_self(), "logger");
    int log = open(path, O_WRONLY | O_CREAT | O_APPEND, 0600);
    pthread_mutex_lock(&log_lock);
    pthread_barrier_wait(&is_held);
    usleep(HOLD_MICROSECONDS);
    if (write(log, page, sizeof page) != sizeof page || fsync(log) != 0)
        abort();
    pthread_mutex_unlock(&log_lock);
    close(log);
    return NULL;
}

__attribute__((noinline)) static void serve(char *path) {
    pthread_t logger;
    pthread_create(&logger, NULL, write_log, path);
    pthread_barrier_wait(&is_held);
    pthread_mutex_lock(&log_lock);
    pthread_mutex_unlock(&log_lock);
    pthread_join(logger, NULL);
    for (clock_t end = clock() + WORK_CLOCKS; clock() < end;)
        continue;
}

int main(int argc, char **argv) {
    if (argc != 2)
        return EXIT_FAILURE;
    pthread_t workers[WORKERS];
    pthread_barrier_init(&is_held, NULL, 2);
    for (int worker = 0; worker < WORKERS; worker++)
        pthread_create(&workers[worker], NULL, await_work, NULL);
    for (int round = 0; round < ROUNDS; round++)
        serve(argv[1]);
    pthread_mutex_lock(&queue_lock);
    is_over = true;
    pthread_cond_broadcast(&has_work);
    pthread_mutex_unlock(&queue_lock);
    for (int worker = 0; worker < WORKERS; worker++)
        pthread_join(workers[worker], NULL);
    return EXIT_SUCCESS;
}
