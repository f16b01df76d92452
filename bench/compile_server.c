// A compiler that works on four threads. Each compilation has about 150 scopes, 300 heap changes
// from thousands of stacks, three regions and two counters, and leaves its code in a cache from
// which a later one evicts it. A few are far larger than the rest. Usage: compile_server UNITS
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <wick.h>

enum {
    THREADS = 4,
    PHASES = 4,
    STEPS = 18,
    CACHED = 512,
    ROUTE_BITS = 7,
    LARGE_ONE_IN = 5000,
    LARGE_SCALE = 100,
};

struct worker {
    pthread_t thread;
    uint64_t random_state;
    long units;
    void *cache[CACHED];
};

static size_t below(struct worker *worker, size_t limit) {
    worker->random_state = worker->random_state * 6364136223846793005U + 1;
    return (worker->random_state >> 33) % limit;
}

// Each route is another stack, as each shape of syntax tree is in a recursive visitor.
__attribute__((noinline)) static void *visit(size_t route, size_t size) {
    void *volatile node = NULL;
    if (route == 1)
        node = malloc(size);
    else if (route & 1)
        node = visit(route / 2, size);
    else
        node = visit(route / 2, size + 8);
    return node;
}

static void *rewrite(size_t route) {
    WICK_SCOPE("rewrite");
    return visit(route, 48);
}

static void run_phase(struct worker *worker, const char *name, wick_region region, size_t steps) {
    static _Thread_local void *nodes[2 * STEPS * LARGE_SCALE];
    wick_scope_begin(name);
    size_t routes[3];
    for (size_t index = 0; index < 3; index++)
        routes[index] = (1 << ROUTE_BITS) + below(worker, 1 << ROUTE_BITS);
    for (size_t step = 0; step < steps; step++) {
        WICK_SCOPE("block");
        size_t route = routes[below(worker, 3)];
        nodes[2 * step] = visit(route, 24);
        nodes[2 * step + 1] = rewrite(route);
        if (step % 6 == 0) {
            size_t size = 32 + below(worker, 96);
            wick_region_alloc(region, size, (size + 15) & ~15UL);
        }
    }
    for (size_t index = 0; index < 2 * steps; index++)
        free(nodes[index]);
    wick_scope_end();
}

static void compile(struct worker *worker) {
    static const char *const phases[PHASES] = {"parse", "inline", "optimize", "emit"};
    char name[32];
    snprintf(name, sizeof name, "method_%zu", below(worker, 1000000));
    wick_unit_begin(name);
    wick_unit_tag("tier", below(worker, 4) ? "baseline" : "optimized");
    size_t scale = below(worker, LARGE_ONE_IN) ? 1 : LARGE_SCALE;
    wick_region graph = wick_region_create("graph"), code = wick_region_create("code");
    wick_region scratch = wick_region_create("scratch");
    const wick_region regions[PHASES] = {graph, graph, scratch, code};
    wick_region_backing(graph, (ptrdiff_t)(4096 * scale));
    for (size_t phase = 0; phase < PHASES; phase++)
        run_phase(worker, phases[phase], regions[phase], STEPS * scale);
    void **slot = &worker->cache[below(worker, CACHED)];
    free(*slot);
    *slot = malloc(256 << below(worker, 6));
    wick_counter("queued methods", (uint64_t)worker->units);
    wick_counter("graph nodes", scale * (100 + below(worker, 100)));
    wick_region_destroy(scratch);
    wick_region_destroy(graph);
    wick_region_destroy(code);
    wick_unit_end();
}

static void *work(void *state) {
    for (struct worker *worker = state; worker->units > 0; worker->units--)
        compile(worker);
    return NULL;
}

int main(int argc, char **argv) {
    static struct worker workers[THREADS];
    for (size_t index = 0; index < THREADS; index++) {
        workers[index].random_state = index + 1;
        workers[index].units = argc > 1 ? atol(argv[1]) / THREADS : 0;
        pthread_create(&workers[index].thread, NULL, work, &workers[index]);
    }
    for (size_t index = 0; index < THREADS; index++)
        pthread_join(workers[index].thread, NULL);
    return 0;
}
