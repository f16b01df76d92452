// Uses of wick.h that a script cannot make. The first argument picks one. It is C99 and C++11
// alike.
#include <wick.h>

#include "known.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>

static int leaves_early(int how) {
    WICK_SCOPE("outer"); // outer
    {
        WICK_SCOPE("inner"); // inner
        if (how)
            return 1;
    }
    return 0;
}

static void blocks(void) {
    for (int turn = 0; turn < 10; turn++)
        leaves_early(turn % 2);
    CHECK(!dlerror());
    printf("%d\n", wick_region_create("any") != 0);
}

FRAME static void *compile_many(void *argument) {
    size_t thread = (size_t)argument;
    for (size_t index = 0; index < 2000; index++) {
        char name[32];
        snprintf(name, sizeof name, "f%zu", thread * 2000 + index + 1);
        wick_unit_begin(name);
        wick_region region = wick_region_create("nodes");
        for (int turn = 0; turn < 10; turn++) {
            WICK_SCOPE("build");
            wick_region_alloc(region, thread * 2000 + index + 1, 10000);
        }
        wick_region_destroy(region);
        wick_unit_end();
    }
    return argument;
}

static void concurrent(void) {
    pthread_t threads[4];
    for (size_t thread = 0; thread < 4; thread++)
        pthread_create(&threads[thread], NULL, compile_many, (void *)thread);
    for (size_t thread = 0; thread < 4; thread++)
        pthread_join(threads[thread], NULL);
}

static void many_names(void) {
    wick_region region = wick_region_create("nodes");
    for (size_t turn = 0; turn < 200000; turn++) {
        char name[32];
        snprintf(name, sizeof name, "name %zu", turn % 100000 + 1);
        wick_scope_begin(name);
        wick_region_alloc(region, turn % 100000 + 1, 0);
        wick_scope_end();
    }
}

static void many_allocations(void) {
    wick_region region = wick_region_create("nodes");
    for (size_t turn = 0; turn < 3000000; turn++)
        wick_region_alloc(region, 17 + turn % 13, 32);
    wick_region_destroy(region);
}

static void forks(void) {
    wick_unit_begin("parent");
    wick_region region = wick_region_create("nodes");
    WICK_SCOPE("forking");
    wick_region_alloc(region, 100, 100);
    if (fork())
        wait(NULL);
    wick_region_alloc(region, 7, 7);
    wick_scope_begin(NULL);
    wick_scope_end();
    wick_region_destroy(region);
}

FRAME static void collect(void) {
    wick_gc_begin("full");
    wick_safepoint(5000);
    {
        WICK_SCOPE("sweep");
        usleep(20000);
        wick_object_free(0);
    }
    wick_gc_end(24);
}

FRAME static void from_generated_code(void) {
    keep(malloc(4321));
}

FRAME static void runtime(void) {
    wick_object_alloc(0, "Box", 20, 24);
    wick_object_alloc(32, "Vector", 100, 128);
    for (uint64_t count = 3; count <= 4; count++)
        wick_dispatch("f(Int)", "f(::Any)", count);
    wick_convert("Int -> Float", 1, 16, 2);
    wick_counter("queue", 5);
    collect();
    // push %rbp; mov %rsp,%rbp; call *%rdi; pop %rbp; ret
    static const unsigned char code[] = {0x55, 0x48, 0x89, 0xe5, 0xff, 0xd7, 0x5d, 0xc3};
    void *page =
        mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    void (*generated)(void (*)(void));
    memcpy(page, code, sizeof code);
    memcpy(&generated, &page, sizeof page);
    for (int turn = 0; turn < 3; turn++) {
        if (turn < 2)
            wick_code_load(page, sizeof code, turn ? "second version" : "first version", "script.x",
                           12);
        else
            wick_code_unload(page, sizeof code);
        generated(from_generated_code);
    }
}

#define CASE(name)                   \
    if (strcmp(argv[1], #name) == 0) \
    return name(), 0

int main(int argc, char **argv) {
    CHECK(argc > 1);
    CASE(blocks);
    CASE(concurrent);
    CASE(many_names);
    CASE(many_allocations);
    CASE(forks);
    CASE(runtime);
    return 98;
}
