// One of everything that the recipes of docs/sql.md ask about, in known amounts.
#include "known.h"

#include <pthread.h>
#include <wick.h>

FRAME void lex(void) {
    burn(0.2);
}

FRAME void emit(void) {
    burn(0.05);
}

FRAME void *new_node(size_t size) {
    return keep(malloc(size));
}

FRAME void parse(void) {
    lex();
    for (int count = 0; count < 100; count++)
        free(new_node(48));
}

FRAME void churn(void) {
    for (int count = 0; count < 5000; count++)
        free(keep(malloc(200))); // churn
}

FRAME void leak(void) {
    for (int count = 0; count < 7; count++)
        keep(malloc(100000)); // leak
}

// Over within a tick, so that only the order of the changes shows it.
FRAME void spike(void) {
    void *first = keep(malloc(3000000)); // spike
    void *second = new_node(1000000);    // node
    free(first);
    free(second);
}

FRAME void *nap(void *unused) {
    pthread_setname_np(pthread_self(), "napper");
    usleep(150000); // nap
    return unused;
}

FRAME void compile(const char *name, const char *tier, size_t bytes, unsigned microseconds) {
    wick_unit_begin(name);
    wick_unit_tag("tier", "unknown");
    wick_unit_tag("tier", tier);
    wick_scope_begin("inline");
    void *graph = keep(malloc(bytes));
    usleep(microseconds);
    free(graph);
    wick_scope_end();
    wick_unit_end();
}

int main(void) {
    pthread_t napper;
    pthread_create(&napper, NULL, nap, NULL);
    parse();
    emit();
    pthread_join(napper, NULL);
    churn();
    leak();
    spike();
    compile("small", "baseline", 10000, 1000);
    wick_counter("queue", 5);
    compile("medium", "baseline", 30000, 1000);
    wick_counter("queue", 9);
    compile("it's \"large\"; \033[31m\n", "optimized", 90000, 100000);
    wick_counter("queue", 2);
}
