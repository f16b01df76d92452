// scaled SHAPE N: N of one thing that a profiler must keep track of. Each makes one call of
// `counted`, so the recording must hold N of its allocations.
#include "known.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/wait.h>
#include <wick.h>

static char *program;

FRAME static void counted(size_t size) {
    free(keep(malloc(size)));
    keep(NULL);
}

static void *on_thread(void *barrier) {
    counted(64);
    if (barrier)
        pthread_barrier_wait(barrier);
    return NULL;
}

static void threads(long count) {
    pthread_t *handles = calloc(count, sizeof *handles);
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, count);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 64 << 10);
    for (long index = 0; index < count; index++)
        CHECK(pthread_create(&handles[index], &attributes, on_thread, &barrier) == 0);
    for (long index = 0; index < count; index++)
        pthread_join(handles[index], NULL);
    free(handles);
}

static void brief_threads(long count) {
    for (pthread_t thread; count--; pthread_join(thread, NULL))
        CHECK(pthread_create(&thread, NULL, on_thread, NULL) == 0);
}

static void wait_for_one(void) {
    int status;
    CHECK(wait(&status) > 0 && status == 0);
}

static void processes(long count) {
    int gate[2];
    CHECK(pipe(gate) == 0);
    for (long index = 0; index < count; index++) {
        if (fork() == 0) {
            close(gate[1]);
            counted(64);
            _exit((int)read(gate[0], &index, 1));
        }
    }
    close(gate[1]);
    while (count--)
        wait_for_one();
}

// One in sixteen runs a program, which costs as much as the other fifteen.
static void brief_processes(long count) {
    for (; count--; wait_for_one()) {
        if (fork())
            continue;
        if (count % 16 == 0)
            execl(program, program, "one", "1", NULL);
        counted(64);
        _exit(0);
    }
}

FRAME static void depth(long count) {
    counted(64);
    if (count > 1)
        depth(count - 1);
    keep(NULL);
}

FRAME static void spell(long number);

FRAME static void odd(long number) {
    spell(number / 2);
    keep(NULL);
}

FRAME static void even(long number) {
    spell(number / 2);
    keep(&number);
}

FRAME static void spell(long number) {
    (number == 1 ? (void (*)(long))counted : number % 2 ? odd : even)(number == 1 ? 64 : number);
    keep(NULL);
}

static void stacks(long count) {
    for (long number = 1; number <= count; number++)
        spell(number);
}

static void sizes(long count) {
    for (long size = 1; size <= count; size++)
        counted(size);
}

static void mappings(long count) {
    // From the top down, as the kernel hands them out, and with holes so that none are joined.
    for (long index = 0; index < count; index++) {
        char *pages = mmap(NULL, 3 * 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        CHECK(pages != MAP_FAILED);
        counted(64);
    }
}

// Copies of libalpha.so, which is plugin.c.
static void modules(long count) {
    int original = open("libalpha.so", O_RDONLY);
    for (long index = 0; index < count; index++) {
        char path[64];
        snprintf(path, sizeof path, "./copy%ld.so", index);
        int copy = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0700);
        CHECK(sendfile(copy, original, &(off_t){0}, 1 << 30) > 0 && close(copy) == 0);
        void *library = dlopen(path, RTLD_NOW);
        CHECK(library && unlink(path) == 0);
        ((void (*)(void))dlsym(library, "entry"))();
        counted(64);
    }
}

static const char *name_of(long number) {
    static char name[32];
    snprintf(name, sizeof name, "name %ld", number);
    return name;
}

static void repeat(long count, void (*begin)(const char *), void (*end)(void)) {
    for (long index = 0; index < count; index++) {
        begin(name_of(index));
        counted(64);
        if (end)
            end();
    }
}

static void scopes(long count) {
    repeat(count, wick_scope_begin, wick_scope_end);
}

static void units(long count) {
    repeat(count, wick_unit_begin, wick_unit_end);
}

static void nested_scopes(long count) {
    repeat(count, wick_scope_begin, NULL);
    while (count--)
        wick_scope_end();
}

static void nested_units(long count) {
    repeat(count, wick_unit_begin, NULL);
    while (count--)
        wick_unit_end();
}

static void categories(long count) {
    for (long index = 0; index < count; index++) {
        wick_region_alloc(wick_region_create(name_of(index)), 8, 8);
        counted(64);
    }
}

static void long_name(long length) {
    char *name = calloc(length + 1, 1);
    wick_scope_begin(memset(name, 'n', length));
    counted(64);
    wick_scope_end();
    free(name);
}

#define SHAPE(name)                  \
    if (strcmp(argv[1], #name) == 0) \
    return name(atol(argv[2])), puts("finished"), 0

int main(int argc, char **argv) {
    CHECK(argc == 3);
    program = argv[0];
    if (strcmp(argv[1], "one") == 0)
        return counted(64), 0;
    SHAPE(threads);
    SHAPE(brief_threads);
    SHAPE(processes);
    SHAPE(brief_processes);
    SHAPE(depth);
    SHAPE(stacks);
    SHAPE(sizes);
    SHAPE(mappings);
    SHAPE(modules);
    SHAPE(scopes);
    SHAPE(units);
    SHAPE(nested_scopes);
    SHAPE(nested_units);
    SHAPE(categories);
    SHAPE(long_name);
    return 98;
}
