// Page faults of known number, in two threads of two processes. Prints its major faults.
#include "known.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>

enum {
    PAGE = 4096
};

FRAME void touch(volatile char *pages, long count) {
    for (long page = 0; page < count; page++)
        pages[page * PAGE] = 1; // touch
}

FRAME void *fresh_pages(void *count) {
    size_t size = (size_t)count * PAGE;
    char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(pages, size, MADV_NOHUGEPAGE);
    touch(pages, (long)count);
    return NULL;
}

FRAME long from_disk(void) {
    static char block[8 * PAGE];
    int file = open("paged", O_RDWR | O_CREAT, 0644);
    CHECK(write(file, block, sizeof block) == sizeof block && fsync(file) == 0);
    posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED);
    volatile char *pages = mmap(NULL, sizeof block, PROT_READ, MAP_SHARED, file, 0);
    madvise((void *)pages, sizeof block, MADV_RANDOM);
    struct rusage before = {0}, after = {0};
    getrusage(RUSAGE_THREAD, &before);
    for (size_t offset = 0; offset < sizeof block; offset += PAGE)
        (void)pages[offset]; // read
    getrusage(RUSAGE_THREAD, &after);
    return after.ru_majflt - before.ru_majflt;
}

int main(int count, char **arguments) {
    if (count > 1) { // with the recorder stopped, so that the rings alone decide what is kept
        kill(getppid(), SIGSTOP);
        fresh_pages((void *)strtol(arguments[1], NULL, 10));
        return kill(getppid(), SIGCONT);
    }
    pid_t child = fork();
    pthread_t thread;
    pthread_create(&thread, NULL, fresh_pages, (void *)100);
    fresh_pages((void *)50);
    pthread_join(thread, NULL);
    if (child && wait(NULL) > 0)
        printf("%ld\n", from_disk());
}
