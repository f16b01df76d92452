// A compiler whose hungriest compilation is known: compilations COUNT.
// Number 137 has two humps of memory. The second is the lower, and another function holds it.
#include "known.h"

#include <wick.h>

enum {
    HUNGRY = 137,
    MEBIBYTE = 1 << 20,
};

static void pause_for(long milliseconds) {
    nanosleep(&(struct timespec){.tv_nsec = milliseconds * 1000000}, NULL);
}

FRAME static void *build_graph(size_t size) {
    return keep(malloc(size)); // graph
}

FRAME static void *colour_registers(size_t size) {
    return keep(malloc(size)); // registers
}

static void hold(const char *phase, void *(*allocate)(size_t), size_t size) {
    wick_scope_begin(phase);
    pause_for(20);
    void *block = allocate(size);
    pause_for(20);
    free(block);
    pause_for(20);
    wick_scope_end();
}

int main(int count, char **arguments) {
    for (long number = 0; count > 1 && number < atol(arguments[1]); number++) {
        char name[32];
        snprintf(name, sizeof name, "<b>method %ld", number);
        wick_unit_begin(name);
        wick_unit_tag("tier", number % 100 ? "baseline" : "optimised");
        free(build_graph(100 + (size_t)number));
        if (number == HUNGRY) {
            hold("graph", build_graph, 9 * MEBIBYTE);
            hold("registers", colour_registers, 5 * MEBIBYTE);
        }
        wick_unit_end();
    }
}
