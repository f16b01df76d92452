/* jit [SEED]: generates a program, compiles it on two threads, checks it and runs it. */
#include <err.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "jit.h"

enum {
    WORKER_COUNT = 2,
    CHECKED_CALLS = 16,
    FURTHER_CALLS = 2000,
};

static struct program program;
static atomic_uint next_function;

static void *work(void *backend) {
    for (unsigned index; (index = next_function++) < FUNCTION_COUNT;) {
        wick_counter("queued functions", FUNCTION_COUNT - 1 - index);
        compile(backend, &program, &program.functions[index]);
    }
    return NULL;
}

static void compile_all(struct backend **backends) {
    pthread_t threads[WORKER_COUNT];
    for (unsigned index = 0; index < WORKER_COUNT; index++) {
        backends[index] = backend_create(&program);
        if (pthread_create(&threads[index], NULL, work, backends[index]) != 0)
            errx(1, "cannot start a thread");
    }
    for (unsigned index = 0; index < WORKER_COUNT; index++)
        pthread_join(threads[index], NULL);
}

static void check_all(void) {
    WICK_SCOPE("check");
    struct segment_cache cache = {0};
    struct arena arena = arena_create(&cache, "interpreter");
    struct node *bodies[FUNCTION_COUNT];
    for (unsigned index = 0; index < FUNCTION_COUNT; index++) {
        const struct function *function = &program.functions[index];
        bodies[index] = parse(&arena, function->source);
        for (uint64_t call = 0; call < CHECKED_CALLS; call++) {
            uint64_t x = call * call * call, y = 100 - 9 * call;
            if (function->code(x, y) != interpret(bodies, bodies[index], x, y))
                errx(1, "%s(%" PRIu64 ", %" PRIu64 ") is miscompiled", function->name, x, y);
        }
    }
    arena_destroy(&arena);
    segment_cache_release(&cache);
}

static uint64_t run_all(void) {
    WICK_SCOPE("run");
    uint64_t checksum = 0;
    for (unsigned index = 0; index < FUNCTION_COUNT; index++)
        for (uint64_t call = 0; call < FURTHER_CALLS; call++)
            checksum += program.functions[index].code(call, checksum);
    return checksum;
}

static void print_totals(void) {
    const struct function *hungriest = program.functions;
    size_t arenas = 0;
    for (unsigned index = 0; index < FUNCTION_COUNT; index++) {
        const struct function *function = &program.functions[index];
        arenas += function->arenas_created;
        if (function->peak.backing > hungriest->peak.backing)
            hungriest = function;
    }
    printf("compilations: %d\narenas: %zu\nhungriest: %s\n", FUNCTION_COUNT, arenas,
           hungriest->name);
    printf("peak requested: %zu\npeak allocated: %zu\npeak backing: %zu\n",
           hungriest->peak.requested, hungriest->peak.allocated, hungriest->peak.backing);
}

int main(int count, char **arguments) {
    char *end = "";
    uint64_t seed = count > 1 ? strtoull(arguments[1], &end, 10) : 1;
    if (count > 2 || *end)
        errx(2, "usage: jit [SEED]");
    program_generate(&program, seed);

    struct backend *backends[WORKER_COUNT];
    backend_initialize();
    compile_all(backends);
    check_all();
    printf("checksum: %016" PRIx64 "\n", run_all());
    print_totals();

    for (unsigned index = 0; index < WORKER_COUNT; index++)
        backend_destroy(backends[index]);
    program_free(&program);
    return 0;
}
