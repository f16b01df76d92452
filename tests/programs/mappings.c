// Anonymous mappings, and those that must not count. Whatever is not unmapped here stays live.
#include "known.h"

#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

#define PAGE 4096L
#define USED (PROT_READ | PROT_WRITE)

INLINE char *map(size_t size, int protection) {
    char *start = mmap(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(start != MAP_FAILED);
    return start;
}

FRAME static void odd_size(void) {
    map(5000, USED);
}

FRAME static void with_hole(void) {
    char *start = map(100 * PAGE, USED);
    munmap(start + 10 * PAGE, 30 * PAGE);
    CHECK(munmap(start + 1, PAGE) != 0);
}

FRAME static char *reserve(void) {
    return map(100000 * PAGE, PROT_NONE);
}

FRAME static void commit(char *start) {
    mprotect(start, 20 * PAGE, USED);
    mprotect(start, 5 * PAGE, PROT_READ);
    mprotect(start + 15 * PAGE, 10 * PAGE, PROT_NONE);
}

FRAME static char *before_move(void) {
    return map(8 * PAGE, USED);
}

FRAME static void moved(char *start) {
    CHECK(mremap(start, 8 * PAGE, 1L << 60, MREMAP_MAYMOVE) == MAP_FAILED);
    CHECK(mremap(start, 8 * PAGE, 64 * PAGE, MREMAP_MAYMOVE) != MAP_FAILED);
}

FRAME static void discarded(void) {
    char *start = memset(map(50 * PAGE, USED), 1, 50 * PAGE);
    madvise(start, 40 * PAGE, MADV_DONTNEED);
    usleep(50000);
    memset(start, 1, 7 * PAGE);
    usleep(300000);
}

FRAME static void covered_by_file(void) {
    keep(mmap(map(6 * PAGE, USED), 2 * PAGE, PROT_READ, MAP_PRIVATE | MAP_FIXED,
              open("/proc/self/exe", O_RDONLY), 0));
}

static void *idle(void *unused) {
    return unused;
}

FRAME static void not_the_programs(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, idle, NULL);
    pthread_join(thread, NULL);
    keep(malloc(50 << 20));
    keep(mmap(NULL, 9 * PAGE, USED, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0));
}

int main(void) {
    odd_size();
    with_hole();
    commit(reserve());
    moved(before_move());
    covered_by_file();
    not_the_programs();
    discarded();
    return 0;
}
