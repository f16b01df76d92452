// One of each thing that the viewer's timeline draws, with pauses between them. With the argument
// "heap" it ends after two spikes of heap memory, each far shorter than a column of the chart.
#include "wick.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    MIB = 1 << 20,
    PAUSE_US = 40000,
    WORKERS = 14,
    SMALL_SCOPES = 2000,
    DEEPEST = 7
};

static void *volatile block;

static void spike(size_t size) {
    usleep(PAUSE_US);
    block = malloc(size);
    free(block);
    usleep(PAUSE_US);
}

static void compile(const char *name, size_t size) {
    wick_unit_begin(name);
    wick_region graph = wick_region_create("graph"), code = wick_region_create("code");
    wick_region_backing(graph, (ptrdiff_t)size * 3);
    wick_region_alloc(graph, size, size * 2);
    usleep(PAUSE_US);
    wick_scope_begin("emit");
    wick_region_backing(code, (ptrdiff_t)size);
    wick_region_alloc(code, size / 2, size / 2);
    usleep(PAUSE_US);
    wick_scope_end();
    wick_region_destroy(code);
    wick_region_destroy(graph);
    wick_unit_end();
}

static void *work(void *unused) {
    WICK_SCOPE("work");
    usleep(PAUSE_US);
    return unused;
}

static void run_workers(void) {
    pthread_t threads[WORKERS];
    for (int index = 0; index < WORKERS; index++)
        if (pthread_create(&threads[index], NULL, work, NULL) != 0)
            abort();
    for (int index = 0; index < WORKERS; index++)
        pthread_join(threads[index], NULL);
}

static void nest_and_repeat(void) {
    for (int depth = 1; depth < DEEPEST; depth++)
        wick_scope_begin("outer");
    wick_scope_begin("deepest");
    usleep(PAUSE_US);
    for (int depth = 0; depth < DEEPEST; depth++)
        wick_scope_end();
    for (int index = 0; index < SMALL_SCOPES; index++) {
        WICK_SCOPE("small");
    }
}

// Long enough for several samples.
static void spin(void) {
    clock_t end = clock() + CLOCKS_PER_SEC / 20;
    while (clock() < end)
        continue;
}

int main(int count, char **words) {
    spin();
    spike((size_t)8 * MIB);
    spike((size_t)6 * MIB);
    if (count > 1 && strcmp(words[1], "heap") == 0)
        return 0;
    wick_counter("queue", 1234);
    compile("large", (size_t)4 * MIB);
    compile("small", MIB);
    wick_gc_begin("full");
    usleep(PAUSE_US);
    wick_gc_end(0);
    nest_and_repeat();
    usleep(PAUSE_US);
    run_workers();
    return 0;
}
